// Dispatch, locals, branches and narrowing.
#include <fmt/format.h>

#include <algorithm>

#include "lang/check/checker.h"
#include "lang/check/declare_types.h"
#include "lang/model/overloaded.h"

namespace oikos::checking {
namespace {

constexpr int max_calls_shown = 3;

/// Whether both surely have one value. Narrowing needs no more than paths, so it looks no deeper than `depth`.
bool same(const Expr& a, const Expr& b, int depth = 32) {
  if (&a == &b) return true;
  const auto fields = [](const Expr& e) {
    return std::tie(e.op, e.index, e.builtin, e.integer, e.real, e.salt, e.type);
  };
  if (depth == 0 || fields(a) != fields(b)) return false;
  if (a.op == Op::Call && a.operands.back() != b.operands.back()) return false;
  return std::ranges::equal(a.operands, b.operands, [&](ExprPtr x, ExprPtr y) { return same(*x, *y, depth - 1); });
}

}  // namespace

Diagnostic& Checker::error(Code code, Span span, std::string message) {
  std::vector<Label> calls;
  const Checker* outermost = this;
  for (; outermost->caller_ != nullptr; outermost = outermost->caller_) {
    if (std::ssize(calls) == max_calls_shown || outermost->called_at_ == Span{}) continue;
    const std::string& name = space_.functions[outermost->function_]->name.text;
    calls.push_back({outermost->called_at_, fmt::format("in this call of `{}`", name)});
  }
  return space_.error(code, span, std::move(message), &outermost->scope_, std::move(calls));
}

ExprPtr Checker::make(Expr expr) {
  expr.draws |= expr.salt != 0;
  expr.conditional |= expr.op == Op::Range || expr.op == Op::Near || expr.op == Op::Among;
  for (const ExprPtr operand : expr.operands) {
    if (operand->failed()) expr.type = {};
    expr.height = std::max(expr.height, operand->height + 1);
    expr.draws |= operand->draws;
    expr.conditional |= operand->conditional;
  }
  if (expr.height > max_height) {
    error(Code::Limit, expr.span, fmt::format("with what it calls, this is nested more than {} deep", max_height));
    expr.type = {};
  }
  if (space_.model.expressions.size() == max_expressions) {
    error(Code::Limit, expr.span, fmt::format("the model has more than {} operations", max_expressions));
    space_.over_limit = true;
  }
  if (!check_size(space_, expr.type, expr.span) || expr.failed()) expr = {.span = expr.span};
  const bool composes = expr.op == Op::Format || nests_array(space_.model, expr.type);
  expr.conditional |= composes;
  const ExprPtr made = &space_.model.expressions.emplace_back(std::move(expr));
  return !composes || compose(made) ? made : invalid(made->span);
}

ExprPtr Checker::literal(Type type, std::int64_t value, Span span) {
  return make(
      {.op = Op::Literal, .type = std::move(type), .span = span, .integer = value, .real = static_cast<double>(value)});
}

ExprPtr Checker::key_literal(KeyChoice choice, Span span) {
  return literal({Kind::Enum, choice.keys}, choice.key, span);
}

void Checker::alias(const ast::Name& name, ExprPtr value) { locals_.push_back({name.text, value}); }

ExprPtr Checker::bind(const std::string& name, const Type& type, Span span) {
  locals_.push_back({name, make({Op::Local, type, span, {}, static_cast<int>(locals_.size())})});
  return locals_.back().value;
}

ExprPtr Checker::let(ExprPtr value, const std::string& name, Span span, const Body& body) {
  const Nested nested(*this);
  if (value->op == Op::Literal) {
    alias({name, span}, value);
    return body(value);
  }
  value = convert(value, decided(value->type));
  const ExprPtr local = bind(name, value->type, value->span);
  const ExprPtr result = body(local);
  return make({Op::Let, result->type, span, {value, result}, local->index});
}

void Checker::name_draws(std::string name) {
  draw_name_ = std::move(name);
  draws_ = 0;
}

std::uint64_t Checker::next_draw() { return model::salt_of(fmt::format("{}#{}", draw_name_, draws_++)); }

void Checker::assume(ExprPtr condition, bool holds) {
  if (condition->failed()) present_.push_back(condition);
  if (condition->op == Op::Present && holds) present_.push_back(condition->operands[0]);
  if (condition->op != Op::Apply) return;
  if (condition->builtin == Builtin::Not) assume(condition->operands[0], !holds);
  if (condition->builtin == (holds ? Builtin::And : Builtin::Or)) {
    for (const ExprPtr operand : condition->operands) assume(operand, holds);
  }
}

ExprPtr Checker::narrow(ExprPtr expr) {
  if (!expr->type.leaf().is(Kind::Optional)) return expr;
  // A condition that has an error, or that waits for a value's type, might have narrowed anything.
  if (std::ranges::any_of(present_, [](ExprPtr fact) { return fact != nullptr && fact->failed(); }))
    return invalid(expr->span);
  const bool known = std::ranges::any_of(present_, [&](ExprPtr fact) { return fact != nullptr && same(*fact, *expr); });
  return known ? unwrap(expr, Op::Unwrap) : expr;
}

ExprPtr Checker::choose(ExprPtr condition, ExprPtr then, ExprPtr otherwise, Span span) {
  Type type;
  if (condition->type.is(Kind::Bundle) && !then->type.is(Kind::Array) && !otherwise->type.is(Kind::Array)) {
    const Type shape =
        agree({condition, then, otherwise}, span, [](const Type& t) { return t.with_leaf({Kind::Bool}); });
    const Type leaf = agree({then, otherwise}, span, [](const Type& t) { return t.leaf(); });
    if (leaf.is(Kind::Optional) && leaf.element().is(Kind::Bundle)) return single(condition);
    type = shape.is(Kind::Error) ? shape : shape.with_leaf(leaf);
    condition = convert(condition, shape);
  } else {
    type = agree({then, otherwise}, span);
    condition = single(condition);
  }
  return make({Op::If, type, span, {condition, convert(then, type), convert(otherwise, type)}});
}

ExprPtr Checker::conditional(const ast::If& node, Span span, Hint hint) {
  const ExprPtr condition = bools(expression(*node.condition));
  const auto branch = [&](const ast::Expr& expr, bool taken, Hint wanted) {
    const Nested nested(*this);
    assume(condition, taken);
    return expression(expr, wanted);
  };
  const ExprPtr then = branch(*node.then, true, hint);
  return choose(condition, then, branch(*node.otherwise, false, hint != nullptr ? hint : &then->type), span);
}

void Checker::check_complete(const Type& subject, const std::vector<ExprPtr>& patterns, Span span) {
  const auto covers = [&](Op op, std::int64_t value) {
    return std::ranges::any_of(patterns,
                               [&](ExprPtr p) { return p->failed() || (p->op == op && p->integer == value); });
  };
  const Type& core = subject.core();
  std::vector<std::string> missing;
  if (core.is(Kind::Enum)) {
    const model::Enum& keys = space_.model.enums[core.index];
    for (int key = 0; key < std::ssize(keys.keys); ++key) {
      if (!covers(Op::Literal, key)) missing.push_back(fmt::format("`{}.{}`", keys.name, keys.keys[key]));
    }
  } else if (core.is(Kind::Bool)) {
    if (!covers(Op::Literal, 1)) missing.emplace_back("`true`");
    if (!covers(Op::Literal, 0)) missing.emplace_back("`false`");
  } else if (!core.is(Kind::Error)) {
    missing.push_back("every other " + space_.spell(core));
  }
  if (subject.leaf().is(Kind::Optional) && !covers(Op::Zero, 0)) missing.emplace_back("`none`");
  if (missing.empty()) return;
  error(Code::IncompleteMatch, span, fmt::format("this `match` leaves out {}", fmt::join(missing, ", ")))
      .hint("add an arm for each, or end with `else => ...`");
}

ExprPtr Checker::match(const ast::Match& node, Span span, Hint hint) {
  const ExprPtr subject = expression(*node.subject);
  return let(subject, "", span, [&](ExprPtr value) {
    std::vector<ExprPtr> patterns;
    std::vector<ExprPtr> results;
    for (const ast::MatchArm& arm : node.arms) {
      results.push_back(expression(*arm.result, hint == nullptr && !results.empty() ? &results[0]->type : hint));
      if (!arm.pattern) break;
      ExprPtr pattern = expression(*arm.pattern);
      const auto earlier = std::ranges::find_if(patterns, [&](ExprPtr other) { return same(*other, *pattern); });
      if (pattern->op != Op::Literal && !pattern->type.is(Kind::None) && !pattern->failed()) {
        error(Code::NotConstant, pattern->span, "an arm of a `match` starts with a key or a literal");
        pattern = invalid(pattern->span);
      } else if (earlier != patterns.end() && !pattern->failed()) {
        error(Code::Duplicate, pattern->span, "this arm is never taken")
            .label((*earlier)->span, "this one comes first");
      }
      if (pattern->type.is(Kind::None)) present_.push_back(subject);
      patterns.push_back(pattern);
    }
    if (patterns.size() == results.size()) check_complete(subject->type, patterns, node.subject->span);
    const Type type = results.empty() ? Type{} : agree(results, span);
    ExprPtr result = results.empty() || type.is(Kind::Error) ? invalid(span) : results.back();
    for (std::size_t arm = patterns.size(); arm-- > 0;) {
      const ExprPtr taken = equal(value, patterns[arm], patterns[arm]->span);
      if (arm + 1 < results.size()) result = choose(taken, results[arm], result, span);
    }
    return result;
  });
}

ExprPtr Checker::expression(const ast::Expr& expr, Hint hint) {
  const Span span = expr.span;
  if (space_.over_limit) return invalid(span);
  if (session_.depth == max_height) return make({.span = span, .height = max_height + 1});
  ++session_.depth;
  const ExprPtr result = std::visit(
      Overloaded{
          [&](const ast::Invalid&) { return invalid(span); },
          [&](const ast::Number& node) {
            const Type type{.kind = Kind::Real, .bare = true, .whole = node.whole.has_value()};
            return make(
                {.op = Op::Literal, .type = type, .span = span, .integer = node.whole.value_or(0), .real = node.value});
          },
          [&](const ast::Bool& node) { return literal({Kind::Bool}, node.value ? 1 : 0, span); },
          [&](const ast::None&) { return make({Op::Zero, {Kind::None}, span}); },
          [&](const ast::Self&) { return self(span); },
          [&](const ast::Text& node) { return literal({Kind::Text}, space_.intern(node.value), span); },
          [&](const ast::Interpolation& node) { return interpolate(node, span); },
          [&](const ast::Identifier&) { return path(expr); },
          [&](const ast::Member&) { return path(expr); },
          [&](const ast::Index&) { return path(expr); },
          [&](const ast::Unary& node) { return unary(node, span, hint); },
          [&](const ast::Binary& node) { return binary(node, span, hint); },
          [&](const ast::Cast& node) { return cast(node, span); },
          [&](const ast::If& node) { return conditional(node, span, hint); },
          [&](const ast::Match& node) { return match(node, span, hint); },
          [&](const ast::Call& node) { return call(node, span, hint); },
          [&](const ast::Can& node) { return can(node.call, span); },
          [&](const ast::Generator& node) { return generator(node, span, hint); },
          [&](const ast::ArrayLiteral& node) { return array(node, span, hint); },
          [&](const ast::Tuple&) {
            error(Code::Misplaced, span, "only `share` and `ration` take several values in parentheses");
            return invalid(span);
          },
          [&](const ast::BundleLiteral& node) { return bundle(node, span, hint); },
          [&](const ast::BundleBuilder& node) { return build_bundle(node, span, hint); },
          [&](const ast::Solve& node) { return solve(node, span, hint); },
          [&](const ast::Fold& node) { return fold(node, span, hint); },
      },
      expr.node);
  --session_.depth;
  return narrow(result);
}

}  // namespace oikos::checking
