#include "runtime/core/viewer.h"

#include <algorithm>
#include <cmath>

namespace oikos::rt {

using Status = Answer::Status;

Answer Viewer::ask(const View& view, std::span<const Argument> arguments) {
  if (view.kernel < 0) return {Status::NotCompiled};
  if (std::ssize(arguments) > view.parameters.count) return {Status::BadArgument, view.parameters.count};
  Composer& composer = actor_.composer();
  const Composer::Scope scope(composer);
  std::int64_t chain = empty_chain;
  for (std::int32_t i = 0; i < view.parameters.count; ++i) {
    const Status status = pass(view.parameters[i], i < std::ssize(arguments) ? arguments[i] : Argument{}, chain);
    if (status != Status::Ok) return {status, i};
  }
  const std::optional<std::int64_t> result = actor_.run_view(view, composer.seal(chain));
  if (!result) return {Status::Fault};
  writer_.clear();
  write(state_.model.shapes[view.shape], composer.array(*result).data());
  return {.json = writer_.json()};
}

Status Viewer::pass(const Parameter& parameter, const Argument& argument, std::int64_t& chain) {
  const auto [kind, target] = parameter.tag;
  const bool present = argument.given == Given::Value;
  const bool allowed = present                       ? fits(parameter.tag, argument.cell)
                       : argument.given == Given::No ? parameter.has_default
                                                     : parameter.optional;
  if (!allowed) return Status::BadArgument;
  Cell cell = present ? argument.cell : Cell{};
  if (present && kind == Kind::Text) cell.integer = state_.texts.intern(argument.text);
  if (present && kind == Kind::Row) {
    const std::int64_t handle = state_.roster.find(target, cell.integer);
    if (handle < 0) return Status::NoRow;
    cell.integer = state_.storage.slot_by_handle(target)(handle);
  }
  Composer& composer = actor_.composer();
  if (parameter.has_default) chain = composer.append(chain, {argument.given != Given::No ? 1 : 0});
  if (parameter.optional) chain = composer.append(chain, {present ? 1 : 0});
  chain = composer.append(chain, cell);
  return Status::Ok;
}

bool Viewer::fits(Tag tag, Cell cell) const {
  if (tag.kind == Kind::Real) return std::isfinite(cell.real);
  if (tag.kind != Kind::Bool && tag.kind != Kind::Enum) return true;
  return cell.integer >= 0 && cell.integer < (tag.kind == Kind::Bool ? 2 : state_.model.enums[tag.target].keys.count);
}

void Viewer::write(const Shape& shape, const Cell* cells) {
  const List<Shape> shapes = state_.model.shapes;
  switch (shape.is) {
    case Shape::Is::Scalar:
      if (shape.tag.kind != Kind::Row) return writer_.scalar(shape.tag, *cells);
      return writer_.scalar(shape.tag, {state_.storage.handle_by_slot(shape.tag.target)(cells->integer)});
    case Shape::Is::Optional:
      return cells->integer != 0 ? write(shapes[shape.inner], cells + 1) : writer_.null();
    case Shape::Is::Object:
      writer_.open('{');
      for (const Member& member : shape.members) {
        const Shape& inner = shapes[member.shape];
        if (inner.is != Shape::Is::Optional || cells->integer != 0) {
          writer_.name(member.name);
          write(inner, cells);
        }
        cells += inner.size;
      }
      return writer_.close('}');
    case Shape::Is::Array: {
      const Shape& inner = shapes[shape.inner];
      const std::span<const Cell> items = actor_.composer().array(cells->integer);
      writer_.open('[');
      for (std::size_t at = 0; at < items.size(); at += std::max(inner.size, 1)) write(inner, &items[at]);
      return writer_.close(']');
    }
  }
}

}  // namespace oikos::rt
