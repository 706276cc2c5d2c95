// `fold` and `solve`.
#include <algorithm>

#include "lang/check/checker.h"
#include "lang/check/declare_types.h"

namespace oikos::checking {
namespace {

/// An accumulator's type can widen in its number, unit, keys and optionality, and so only a few times.
constexpr int max_widenings = 5;

bool mentions(const Expr& expr, int local) {
  if (expr.op == Op::Local) return expr.index == local;
  const auto own = std::span(expr.operands).first(expr.operands.size() - (expr.op == Op::Call ? 1 : 0));
  return std::ranges::any_of(own, [&](ExprPtr operand) { return mentions(*operand, local); });
}

}  // namespace

// Each further `for` is a fold within the fold. `next_type` is the type that `next` has with this accumulator.
ExprPtr Checker::fold_clauses(const ast::Fold& node, std::size_t clause, ExprPtr start, Type& next_type, Span span) {
  const Type& type = start->type;
  if (clause == node.clauses.size()) {
    const ExprPtr next = element(*node.next, &type);
    next_type = agree({start, next}, next->span);
    return next_type == type ? convert(next, type) : invalid(span);
  }
  const ast::ForClause& loop = node.clauses[clause];
  ExprPtr source = iterable(loop);
  source = convert(source, decided(source->type));
  const Nested nested(*this);
  const ExprPtr accumulator = bind(node.accumulator.text, type, start->span);
  bind(loop.variable.text, source->failed() ? Type{} : source->type.element(), loop.variable.span);
  const ExprPtr filter = loop.filter ? single(bools(expression(*loop.filter))) : nullptr;
  if (filter != nullptr) assume(filter, true);
  ExprPtr next = fold_clauses(node, clause + 1, accumulator, next_type, span);
  if (filter != nullptr) next = choose(filter, next, accumulator, span);
  return make({Op::Fold, type, span, {start, source, next}, accumulator->index});
}

ExprPtr Checker::fold(const ast::Fold& node, Span span, Hint hint) {
  const ExprPtr start = element(*node.start, hint);
  Type type = start->type;
  if (hint != nullptr && (type.is(Kind::None) || hint->core().is(Kind::Int)) && fits(type, *hint)) {
    type = type.is(Kind::None) ? *hint
                               : type.with_core(join(type.core(), without_unit(hint->core())).value_or(type.core()));
  }
  for (int round = 0; round < max_widenings; ++round) {
    Type wider;
    const ExprPtr folded = fold_clauses(node, 0, convert(start, type), wider, span);
    if (wider.is(Kind::Error) || (wider == type && !type.core().whole)) return folded;
    type = wider == type ? decided(type) : wider;
  }
  error(Code::CannotInfer, node.accumulator.span, "this accumulator's type changes at every turn");
  return invalid(span);
}

ExprPtr Checker::solve(const ast::Solve& node, Span span, Hint hint) {
  const ExprPtr low = single(numbers(expression(*node.low)));
  const ExprPtr high = single(numbers(expression(*node.high)));
  Type type = node.type ? resolve_type(space_, *node.type) : agree({low, high}, low->span);
  if (node.type && !type.is_number() && !type.is(Kind::Error)) {
    error(Code::BadSolve, node.type->span, "`solve` searches for a number");
    type = {};
  } else if (!node.type && type.is_number()) {
    const Type& place = type.bare && hint != nullptr && hint->core().is_number() ? hint->core() : type;
    type = {.kind = Kind::Real, .unit = place.unit, .bare = place.bare};
  }

  const Nested nested(*this);
  const ExprPtr variable = bind(node.variable.text, type, node.variable.span);
  const ExprPtr condition = single(bools(expression(*node.condition)));
  if (condition->failed()) return condition;
  if (!mentions(*condition, variable->index)) {
    error(Code::BadSolve, condition->span, "this condition does not depend on `" + node.variable.text + "`");
  }
  Expr search{Op::Solve, type, span, {coerce(low, type), coerce(high, type), condition}, variable->index};
  if (condition->op == Op::Apply && condition->builtin == Builtin::Equal && (*condition)[0].type.is_number()) {
    search.op = Op::Crossing;
    search.operands.back() = condition->operands[0];
    search.operands.push_back(condition->operands[1]);
  }
  return make(std::move(search));
}

}  // namespace oikos::checking
