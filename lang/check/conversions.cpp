// Fits values to the places that use them, and explains those that do not fit.
#include <fmt/format.h>

#include "lang/check/checker.h"
#include "lang/check/declare_types.h"

namespace oikos::checking {
namespace {

constexpr auto relabel_hint = "if they really are the same kind of thing, relabel one with `as`";

bool is_optional(const Type& type) { return type.leaf().is(Kind::Optional); }

Type stripped(const Type& type) { return type.with_leaf(type.leaf().element()); }

}  // namespace

// Whole literals are typed as reals until something asks for an int; then all that they flow through is retyped.
ExprPtr Checker::as_int(ExprPtr expr) {
  Type core = expr->type.core();
  if (!core.whole) return expr;
  if (const auto found = session_.as_ints.find(expr); found != session_.as_ints.end()) return found->second;
  core.kind = Kind::Int;
  core.whole = false;
  Expr retyped = *expr;
  retyped.type = expr->type.with_core(core);
  for (ExprPtr& operand : retyped.operands) operand = as_int(operand);
  return session_.as_ints[expr] = make(std::move(retyped));
}

ExprPtr Checker::convert(ExprPtr expr, const Type& to) {
  if (to.core().is(Kind::Int)) expr = as_int(expr);
  if (expr->type.is(Kind::Array) && to.is(Kind::Optional)) expr = convert(expr, to.element());
  if (expr->type == to || expr->failed()) return expr;
  if (expr->op != Op::Literal || !to.is_number()) return make({Op::Convert, to, expr->span, {expr}});
  Expr retyped = *expr;
  retyped.type = to;
  return make(std::move(retyped));
}

ExprPtr Checker::unwrap(ExprPtr expr, Op op) { return make({op, stripped(expr->type), expr->span, {expr}}); }

ExprPtr Checker::required(ExprPtr expr) {
  if (!is_optional(expr->type)) return expr;
  if (lenient_) return required(unwrap(expr, Op::Require));
  error(Code::UncheckedOptional, expr->span, "this may be `none`")
      .here("this is " + space_.spell(expr->type))
      .hint("give a fallback with `??`, read through it with `?.`, or test it first with `!= none`");
  return invalid(expr->span);
}

ExprPtr Checker::mismatch(ExprPtr expr, std::string_view wanted) {
  if (expr->failed()) return expr;
  Diagnostic& diagnostic = error(Code::TypeMismatch, expr->span,
                                 fmt::format("expected {}, but this is {}", wanted, space_.spell(expr->type)));
  if (expr->type.is(Kind::Array)) {
    diagnostic.hint("an array is for aggregating: use `sum`, `max` or the like, as in `sum(x * 2 for x in xs)`");
  } else if (expr->type.is(Kind::Bundle)) {
    diagnostic.hint("a bundle has a value for each key: pick one, or combine them with `sum`, `any` or `all`");
  } else if (expr->type.is(Kind::Enum)) {
    diagnostic.hint("`ord(key)` gives a key's number");
  }
  return invalid(expr->span);
}

ExprPtr Checker::coerce(ExprPtr expr, const Type& to) {
  const Type& from = expr->type;
  if (fits(from, to)) return convert(expr, to);
  if (is_optional(from) && fits(without_unit(stripped(from)), to)) return coerce(required(expr), to);
  const std::string message = fmt::format("expected {}, but this is {}", space_.spell(to), space_.spell(from));
  if (fits(without_unit(from), to)) {
    const std::string unit = space_.model.spell({.kind = Kind::Real, .unit = to.core().unit});
    const bool simple = unit.find_first_of("*/^") == std::string::npos;
    error(Code::UnitMismatch, expr->span, message)
        .hint(fmt::format("if that is meant, relabel it with `as {}`", simple ? unit : "(" + unit + ")"));
  } else if (from.core().is(Kind::Real) && fits(from.with_core({.kind = Kind::Int, .bare = true}), to)) {
    error(Code::TypeMismatch, expr->span, message)
        .hint("`floor`, `ceil` and `round` give an int; a named number is a real unless it is declared `: int`");
  } else if (from.is(Kind::None) && to.is(Kind::Bundle)) {
    error(Code::TypeMismatch, expr->span, message).hint("`none` does not fill a bundle; `{}` leaves every key empty");
  } else if (to.inner) {
    error(Code::TypeMismatch, expr->span, message);
  } else {
    return mismatch(expr, space_.spell(to));
  }
  return invalid(expr->span);
}

ExprPtr Checker::numbers(ExprPtr expr) {
  if (expr->type.core().is_number()) expr = required(expr);
  return expr->type.leaf().is_number() ? expr : mismatch(expr, "a number");
}

ExprPtr Checker::bools(ExprPtr expr) {
  if (expr->type.core().is(Kind::Bool)) expr = required(expr);
  return expr->type.leaf().is(Kind::Bool) ? expr : mismatch(expr, "`true` or `false`");
}

ExprPtr Checker::single(ExprPtr expr) { return expr->type.is(Kind::Bundle) ? mismatch(expr, "a single value") : expr; }

ExprPtr Checker::plain(ExprPtr expr, std::string_view function) {
  expr = numbers(expr);
  if (expr->type.leaf().unit.empty()) return expr;
  error(Code::UnitMismatch, expr->span, fmt::format("`{}` needs a number with no unit", function))
      .here("this is " + space_.spell(expr->type))
      .hint("divide it by an amount of the same unit, or drop the unit with `as real`");
  return invalid(expr->span);
}

Type Checker::agree(const std::vector<ExprPtr>& exprs, Span span, const std::function<Type(const Type&)>& part) {
  const auto part_of = [&](ExprPtr expr) { return part && !expr->failed() ? part(expr->type) : expr->type; };
  Type joined = part_of(exprs[0]);
  ExprPtr witness = exprs[0];
  for (const ExprPtr expr : exprs) {
    const Type type = part_of(expr);
    if (const auto wider = join(joined, type)) {
      if (*wider != joined) witness = expr;
      joined = *wider;
      continue;
    }
    const bool units = join(without_unit(joined), without_unit(type)).has_value();
    error(units ? Code::UnitMismatch : Code::TypeMismatch, span,
          fmt::format("{} and {} do not go together", space_.spell(witness->type), space_.spell(expr->type)))
        .label(witness->span, "this is " + space_.spell(witness->type))
        .label(expr->span, "this is " + space_.spell(expr->type))
        .hint(units ? relabel_hint : "");
    return {};
  }
  return joined;
}

ExprPtr Checker::cast(const ast::Cast& node, Span span) {
  Type to = resolve_type(space_, *node.type);
  const ExprPtr operand = expression(*node.operand, &to);
  const Type& from = operand->type.core();
  if (to.is(Kind::Error)) return invalid(span);
  if (!to.is_number()) {
    error(Code::TypeMismatch, node.type->span, "`as` takes a unit, or `real`");
    return invalid(span);
  }
  if (!from.is_number()) return mismatch(operand, "a number");
  if (to.is(Kind::Real)) {
    to.kind = from.kind;
    to.whole = from.whole;
  }
  to.bare = true;
  const ExprPtr fitted = coerce(operand, operand->type.with_core(to));
  to.bare = false;
  Expr relabelled = fitted->op == Op::Literal ? *fitted : Expr{.op = Op::Convert, .operands = {fitted}};
  relabelled.type = operand->type.with_core(to);
  relabelled.span = span;
  return make(std::move(relabelled));
}

}  // namespace oikos::checking
