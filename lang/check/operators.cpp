// Arithmetic, comparison and logic, with their units.
#include <fmt/format.h>

#include <cstdlib>

#include "lang/check/checker.h"

namespace oikos::checking {
namespace {

using ast::BinaryOp;

bool is_whole_literal(ExprPtr expr) { return expr->op == Op::Literal && expr->type.whole; }

bool is_bundle_literal(const ast::Expr& expr) { return std::holds_alternative<ast::BundleLiteral>(expr.node); }

/// Empty if the result is not an int: it is too large, or there is none.
std::optional<std::int64_t> fold_whole(BinaryOp op, std::int64_t a, std::int64_t b) {
  std::int64_t result = 1;
  bool failed = false;
  if (op == BinaryOp::Add) {
    failed = __builtin_add_overflow(a, b, &result);
  } else if (op == BinaryOp::Subtract) {
    failed = __builtin_sub_overflow(a, b, &result);
  } else if (op == BinaryOp::Multiply) {
    failed = __builtin_mul_overflow(a, b, &result);
  } else {
    failed = b < 0 || b > max_unit_power;
    for (std::int64_t i = 0; i < b && !failed; ++i) failed = __builtin_mul_overflow(result, a, &result);
  }
  return failed ? std::nullopt : std::optional(result);
}

Type real_of(Type type) {
  type.kind = Kind::Real;
  type.whole = false;
  return type;
}

}  // namespace

ExprPtr Checker::apply(Builtin builtin, Span span, const std::vector<std::pair<ExprPtr, Type>>& operands,
                       const Type& result) {
  Expr applied{.op = Op::Apply, .type = result, .span = span, .builtin = builtin};
  if (builtin >= Builtin::Random) applied.salt = next_draw();
  if (operands.empty()) return make(std::move(applied));
  for (const auto& operand : operands) applied.operands.push_back(operand.first);
  if (result.is(Kind::Error)) return invalid(span);
  const Type shape = agree(applied.operands, span, [](const Type& type) { return type.with_leaf({Kind::Bool}); });
  if (shape.is(Kind::Error)) return invalid(span);
  for (std::size_t i = 0; i < operands.size(); ++i) {
    applied.operands[i] = convert(operands[i].first, shape.with_leaf(operands[i].second));
  }
  applied.type = shape.with_leaf(result);
  return make(std::move(applied));
}

ExprPtr Checker::apply_alike(Builtin builtin, Span span, std::vector<ExprPtr> operands) {
  for (ExprPtr& operand : operands) operand = numbers(operand);
  Type type = agree(operands, span, [](const Type& t) { return t.leaf(); });
  const bool compares = builtin == Builtin::Less || builtin == Builtin::LessEqual;
  if (compares || builtin == Builtin::Uniform || builtin == Builtin::Normal) type = decided(type);
  if (type.is(Kind::Error)) return invalid(span);
  if (builtin == Builtin::Uniform || builtin == Builtin::Normal) type = real_of(type);
  std::vector<std::pair<ExprPtr, Type>> typed;
  typed.reserve(operands.size());
  for (const ExprPtr operand : operands) typed.emplace_back(operand, type);
  return apply(builtin, span, typed, compares ? Type{Kind::Bool} : type);
}

ExprPtr Checker::negation(ExprPtr operand, Span span) {
  return apply(Builtin::Not, span, {{bools(operand), {Kind::Bool}}}, {Kind::Bool});
}

ExprPtr Checker::unary(const ast::Unary& node, Span span, Hint hint) {
  const ExprPtr operand = expression(*node.operand, hint);
  if (node.op == ast::UnaryOp::Not) return negation(operand, span);
  if (operand->op != Op::Literal || !operand->type.is_number() || operand->integer < 0) {
    return apply_alike(Builtin::Negate, span, {operand});
  }
  return make({.op = Op::Literal,
               .type = operand->type,
               .span = span,
               .integer = -operand->integer,
               .real = 0 - operand->real});
}

ExprPtr Checker::power(ExprPtr base, ExprPtr exponent, Span span) {
  exponent = plain(exponent, "^");
  if (!is_whole_literal(exponent) || std::abs(exponent->real) > max_unit_power) {
    base = plain(base, "^");
    const Type result{.kind = Kind::Real, .bare = base->type.leaf().bare && exponent->type.leaf().bare};
    return apply(Builtin::Power, span, {{base, result}, {exponent, result}}, result);
  }
  const bool stays_whole = exponent->integer >= 0 && !is_whole_literal(base);
  const Type operand = stays_whole ? base->type.leaf() : real_of(base->type.leaf());
  Type result = operand;
  result.unit = model::multiply({}, operand.unit, static_cast<int>(exponent->integer));
  return apply(Builtin::Power, span, {{base, operand}, {exponent, {Kind::Int}}}, result);
}

ExprPtr Checker::arithmetic(BinaryOp op, ExprPtr left, ExprPtr right, Span span) {
  left = numbers(left);
  right = numbers(right);
  if (left->failed() || right->failed()) return invalid(span);
  const bool folds =
      op == BinaryOp::Add || op == BinaryOp::Subtract || op == BinaryOp::Multiply || op == BinaryOp::Power;
  if (folds && is_whole_literal(left) && is_whole_literal(right) && left->type.bare && right->type.bare) {
    if (const auto value = fold_whole(op, left->integer, right->integer)) return literal(left->type, *value, span);
    left = convert(left, decided(left->type));
  }
  if (op == BinaryOp::Add) return apply_alike(Builtin::Add, span, {left, right});
  if (op == BinaryOp::Subtract) return apply_alike(Builtin::Subtract, span, {left, right});
  if (op == BinaryOp::Modulo) return apply_alike(Builtin::Modulo, span, {left, right});
  if (op == BinaryOp::Power) return power(left, right, span);

  const Type& a = left->type.leaf();
  const Type& b = right->type.leaf();
  Type factor = join(without_unit(a), without_unit(b)).value_or(Type{});
  if (op == BinaryOp::Divide) factor = real_of(factor);
  Type result = factor;
  result.bare = a.bare && b.bare;
  result.unit = model::multiply(a.unit, b.unit, op == BinaryOp::Multiply ? 1 : -1);
  const Builtin builtin = op == BinaryOp::Multiply ? Builtin::Multiply
                          : op == BinaryOp::Divide ? Builtin::Divide
                                                   : Builtin::FloorDivide;
  return apply(builtin, span, {{left, factor}, {right, factor}}, result);
}

ExprPtr Checker::present(ExprPtr value, Span span) {
  if (value->failed()) return value;
  if (value->type.leaf().is(Kind::Optional))
    return make({Op::Present, value->type.with_leaf({Kind::Bool}), span, {value}});
  return literal({Kind::Bool}, value->type.is(Kind::None) ? 0 : 1, span);
}

ExprPtr Checker::equal(ExprPtr left, ExprPtr right, Span span) {
  for (const ExprPtr side : {left, right}) {
    const bool with_none = left->type.is(Kind::None) || right->type.is(Kind::None);
    if (with_none ? side->type.is(Kind::Array) : holds_array(space_.model, side->type))
      return mismatch(side, "a value to compare");
  }
  if (right->type.is(Kind::None)) return negation(present(left, span), span);
  if (left->type.is(Kind::None)) return negation(present(right, span), span);
  const Type type = decided(agree({left, right}, span));
  if (type.is(Kind::Error)) return invalid(span);
  return apply(Builtin::Equal, span, {{convert(left, type), type.leaf()}, {convert(right, type), type.leaf()}},
               {Kind::Bool});
}

ExprPtr Checker::coalesce(const ast::Binary& node, Span span, Hint hint) {
  const ExprPtr left = expression(*node.left);
  const bool optional = left->type.leaf().is(Kind::Optional);
  const Type found = optional ? left->type.with_leaf(left->type.leaf().element()) : left->type;
  const ExprPtr right = expression(*node.right, hint != nullptr && left->type.is(Kind::None) ? hint : &found);
  if (left->type.is(Kind::None)) return right;
  if (!optional) return convert(left, agree({left, right}, span).is(Kind::Error) ? Type{} : left->type);
  return let(left, "", span,
             [&](ExprPtr value) { return choose(present(value, span), unwrap(value, Op::Unwrap), right, span); });
}

// Each side guides the other, so the side that needs guiding goes second.
std::pair<ExprPtr, ExprPtr> Checker::operands(const ast::Expr& left, const ast::Expr& right, Hint hint,
                                              bool same_unit) {
  const auto needy = [](const ast::Expr& expr) {
    return is_bundle_literal(expr) || std::holds_alternative<ast::Solve>(expr.node);
  };
  const bool swap = needy(left) && !needy(right);
  const ast::Expr& leader = swap ? right : left;
  const ast::Expr& follower = swap ? left : right;
  const ExprPtr first = expression(leader, same_unit || is_bundle_literal(leader) ? hint : nullptr);
  const bool guides = is_bundle_literal(follower) ? first->type.is(Kind::Bundle) : !first->type.core().bare;
  const ExprPtr second = expression(follower, !same_unit && !is_bundle_literal(follower) ? nullptr
                                              : guides                                   ? &first->type
                                                                                         : hint);
  return swap ? std::pair(second, first) : std::pair(first, second);
}

ExprPtr Checker::binary(const ast::Binary& node, Span span, Hint hint) {
  const BinaryOp op = node.op;
  if (op == BinaryOp::Coalesce) return coalesce(node, span, hint);
  if (op == BinaryOp::And || op == BinaryOp::Or) {
    const ExprPtr left = bools(expression(*node.left, hint));
    const Nested nested(*this);
    assume(left, op == BinaryOp::And);
    const ExprPtr right = bools(expression(*node.right, &left->type));
    const Type flag{Kind::Bool};
    return apply(op == BinaryOp::And ? Builtin::And : Builtin::Or, span, {{left, flag}, {right, flag}}, flag);
  }
  const bool compares = op < BinaryOp::Coalesce;
  const auto [left, right] = operands(*node.left, *node.right, compares ? nullptr : hint, op <= BinaryOp::Subtract);
  switch (op) {
    case BinaryOp::Equal:
      return equal(left, right, span);
    case BinaryOp::NotEqual:
      return negation(equal(left, right, span), span);
    case BinaryOp::Less:
      return apply_alike(Builtin::Less, span, {left, right});
    case BinaryOp::LessEqual:
      return apply_alike(Builtin::LessEqual, span, {left, right});
    case BinaryOp::Greater:
      return apply_alike(Builtin::Less, span, {right, left});
    case BinaryOp::GreaterEqual:
      return apply_alike(Builtin::LessEqual, span, {right, left});
    default:
      return arithmetic(op, left, right, span);
  }
}

}  // namespace oikos::checking
