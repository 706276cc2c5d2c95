// `Chunk[x, y]`, and what can be asked of a grid's cell.
#include <fmt/format.h>

#include "lang/check/checker.h"

namespace oikos::checking {

ExprPtr Checker::find_cell(int entity, const std::vector<ExprPtr>& given, Span span) {
  if (given.size() != 2) {
    error(Code::BadArguments, span, "a cell is found by its x and y, or by its id")
        .hint(fmt::format("it is `{}[x, y]`", space_.model.entities[entity].name));
    return invalid(span);
  }
  const auto along = [&](ExprPtr axis) { return coerce(required(axis), {Kind::Int}); };
  return make({Op::CellAt, optional_of({Kind::Row, entity}), span, {along(given[0]), along(given[1])}});
}

ExprPtr Checker::cell_method(ExprPtr cell, const ast::Call& method, Span span) {
  const std::string& name = method.callee.text;
  if (cell->failed()) return cell;
  if (!cell->type.is(Kind::Row) || !space_.model.entities[cell->type.index].grid) {
    error(Code::TypeMismatch, method.callee.span,
          fmt::format("`{}` is for a cell of a grid, but this is {}", name, space_.spell(cell->type)))
        .hint("a grid is declared as `entity Chunk grid 64 by 64 { }`");
    return invalid(span);
  }
  const bool near = name == "near";
  const auto arguments = arrange(method, {near ? "r" : "other"});
  if (!arguments) return invalid(span);
  const Type wanted = near ? Type{Kind::Int} : cell->type;
  const ExprPtr argument = coerce(required(expression(*(*arguments)[0], &wanted)), wanted);
  if (near) return make({Op::Near, array_of(cell->type), span, {cell, argument}});
  if (name == "toward") return make({Op::Toward, cell->type, span, {cell, argument}});
  return make({Op::Distance, {Kind::Int}, span, {cell, argument}});
}

}  // namespace oikos::checking
