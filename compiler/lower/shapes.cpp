#include "compiler/lower/shapes.h"

#include "compiler/graph/shape.h"

namespace oikos::lower {

using model::Kind;

rt::View Shapes::describe(const model::View& view, int kernel) {
  std::vector<rt::Parameter> parameters;
  parameters.reserve(view.parameters.size());
  for (const auto& [name, type, has_default] : view.parameters) {
    parameters.push_back(
        {name.c_str(), graph::tag_of(type.core().kind, type.core().index), type.is(Kind::Optional), has_default});
  }
  return {view.name.c_str(), schema_.keep(std::move(parameters)), number_of(view.result->type), kernel};
}

int Shapes::number_of(const model::Type& type) {
  if (const auto found = numbers_.find(type); found != numbers_.end()) return found->second;
  rt::Shape shape{rt::Shape::Is::Scalar, static_cast<std::int32_t>(model_.size(type))};
  if (type.is(Kind::Record) || type.is(Kind::Bundle)) {
    shape.is = rt::Shape::Is::Object;
    shape.members = members_of(type);
  } else if (type.inner) {
    shape.is = type.is(Kind::Array) ? rt::Shape::Is::Array : rt::Shape::Is::Optional;
    shape.inner = number_of(type.element());
  } else {
    shape.tag = graph::tag_of(type.kind, type.index);
  }
  shapes_.push_back(shape);
  return numbers_[type] = static_cast<int>(shapes_.size()) - 1;
}

rt::List<rt::Member> Shapes::members_of(const model::Type& type) {
  std::vector<rt::Member> members;
  if (type.is(Kind::Bundle)) {
    const int element = number_of(type.element());
    for (const std::string& key : model_.enums[type.index].keys) members.push_back({key.c_str(), element});
  } else {
    for (const model::Field& field : model_.records[type.index].fields)
      members.push_back({field.name.c_str(), number_of(field.type)});
  }
  return schema_.keep(std::move(members));
}

}  // namespace oikos::lower
