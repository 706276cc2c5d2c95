#include "compiler/graph/shape.h"

#include <map>

namespace oikos::graph {
namespace {

using model::Kind;

/// `within` has the suffix, path and presence so far.
void add_leaves(const model::Model& model, const model::Type& type, Leaf within, std::vector<Leaf>& leaves) {
  const auto add_part = [&](const model::Type& part, const std::string& name, const std::string& was, int keys,
                            int number) {
    Leaf inner = within;
    inner.suffix += "." + name;
    inner.old_suffix += "." + (was.empty() ? name : was);
    inner.path.insert(inner.path.end(), {keys, number});
    add_leaves(model, part, std::move(inner), leaves);
  };
  if (type.is(Kind::Bundle)) {
    for (int key = 0; key < model.key_count(type); ++key)
      add_part(type.element(), model.enums[type.index].keys[key], "", type.index, key);
  } else if (type.is(Kind::Record)) {
    const auto& fields = model.records[type.index].fields;
    for (int field = 0; field < std::ssize(fields); ++field)
      add_part(fields[field].type, fields[field].name, fields[field].was, -1, field);
  } else if (!type.is(Kind::None)) {
    leaves.push_back(
        {type.kind, type.index, within.suffix, within.path, within.presence, within.old_suffix, type.inner});
    within.presence = static_cast<int>(leaves.size()) - 1;
    if (type.is(Kind::Optional)) add_leaves(model, type.element(), within, leaves);
  }
}

}  // namespace

ir::Scalar Leaf::scalar() const {
  return kind == Kind::Real                    ? ir::Scalar::Real
         : kind == Kind::Bool || is_presence() ? ir::Scalar::Bool
                                               : ir::Scalar::Int;
}

std::vector<Leaf> leaves_of(const model::Model& model, const model::Type& type) {
  std::vector<Leaf> leaves;
  add_leaves(model, type, {type.kind, -1, "", {}, -1}, leaves);
  return leaves;
}

rt::Tag tag_of(Kind kind, int index) {
  static const std::map<Kind, rt::Kind> kinds{{Kind::Real, rt::Kind::Real}, {Kind::Int, rt::Kind::Int},
                                              {Kind::Bool, rt::Kind::Bool}, {Kind::Text, rt::Kind::Text},
                                              {Kind::Enum, rt::Kind::Enum}, {Kind::Row, rt::Kind::Row}};
  return {kinds.at(kind), index};
}

}  // namespace oikos::graph
