// The built-in functions.
#include <fmt/format.h>

#include <algorithm>

#include "lang/check/checker.h"

namespace oikos::checking {
namespace {

struct Signature {
  std::string name;
  Builtin builtin;
  std::vector<std::string> parameters;
};

const std::vector<Signature>& signatures() {
  using enum Builtin;
  static const std::vector<Signature> all{
      {"abs", Abs, {"x"}},
      {"min", Min, {"xs"}},
      {"max", Max, {"xs"}},
      {"clamp", Clamp, {"x", "lo", "hi"}},
      {"floor", Floor, {"x"}},
      {"ceil", Ceil, {"x"}},
      {"round", Round, {"x"}},
      {"sqrt", Sqrt, {"x"}},
      {"exp", Exp, {"x"}},
      {"log", Log, {"x"}},
      {"sin", Sin, {"x"}},
      {"cos", Cos, {"x"}},
      {"div", DivideOr, {"a", "b", "default"}},
      {"ord", Ord, {"key"}},
      {"random", Random, {}},
      {"chance", Chance, {"p"}},
      {"uniform", Uniform, {"a", "b"}},
      {"normal", Normal, {"mean", "sd"}},
      {"roll", Roll, {"lo", "hi"}},
      {"poisson", Poisson, {"mean"}},
      {"binomial", Binomial, {"n", "p"}},
      {"sum", Sum, {"xs"}},
      {"count", Count, {"xs"}},
      {"any", Any, {"xs"}},
      {"all", All, {"xs"}},
      {"mean", Mean, {"xs"}},
      {"quantile", Quantile, {"xs", "q"}},
      {"best", Best, {"xs"}},
      {"pick", Pick, {"xs"}},
      {"top", Top, {"n", "xs"}},
      {"share", Share, {}},
      {"ration", Ration, {}},
      {"split", Split, {}},
  };
  return all;
}

Type number_like(Kind kind, const Type& other) { return {.kind = kind, .unit = other.unit, .bare = other.bare}; }

/// Rows, Near or Members, if `array` is no more than that.
ExprPtr plain_rows(const model::Model& model, ExprPtr array) {
  if (array->op == Op::Each && (*array)[1].op == Op::Array) {
    const Expr& element = (*array)[1][0];
    if (element.op == Op::Local && element.index == array->index) array = array->operands[0];
  }
  return model.lists_rows(*array) ? array : nullptr;
}

}  // namespace

std::vector<std::string> Checker::builtin_names() {
  std::vector<std::string> names;
  for (const Signature& signature : signatures()) names.push_back(signature.name);
  return names;
}

ExprPtr Checker::scalar_builtin(Builtin builtin, std::string_view name, std::vector<ExprPtr> operands, Span span) {
  if (builtin == Builtin::Ord) {
    const ExprPtr key = required(operands[0]);
    if (!key->type.leaf().is(Kind::Enum)) return mismatch(key, "a key of an enum");
    return apply(builtin, span, {{key, key->type.leaf()}}, {Kind::Int});
  }
  const ExprPtr x = operands[0] = numbers(operands[0]);
  Type real = number_like(Kind::Real, x->type.leaf());
  switch (builtin) {
    case Builtin::Floor:
    case Builtin::Ceil:
    case Builtin::Round:
      if (x->type.leaf().is(Kind::Int)) return x;
      return apply(builtin, span, {{x, real}}, number_like(Kind::Int, real));
    case Builtin::Sqrt:
      if (std::ranges::any_of(real.unit, [](const auto& factor) { return factor.second % 2 != 0; }))
        return plain(x, name);
      for (auto& factor : real.unit) factor.second /= 2;
      return apply(builtin, span, {{x, real}}, real);
    case Builtin::Exp:
    case Builtin::Log:
    case Builtin::Sin:
    case Builtin::Cos:
      return apply(builtin, span, {{plain(x, name), real}}, real);
    case Builtin::DivideOr: {
      const ExprPtr divisor = numbers(operands[1]);
      const ExprPtr fallback = numbers(operands[2]);
      const ExprPtr quotient = arithmetic(ast::BinaryOp::Divide, x, divisor, span);
      const Type type = agree({quotient, fallback}, span, [](const Type& t) { return t.leaf(); });
      return apply(builtin, span, {{x, real}, {divisor, real}, {fallback, real}}, type);
    }
    default:
      return apply_alike(builtin, span, std::move(operands));
  }
}

ExprPtr Checker::draw(Builtin builtin, std::string_view name, std::vector<ExprPtr> operands, Span span) {
  const Type real{Kind::Real};
  const auto ints = [&](ExprPtr expr) {
    return coerce(expr, expr->type.with_leaf(number_like(Kind::Int, expr->type.leaf())));
  };
  for (ExprPtr& operand : operands) operand = numbers(operand);
  switch (builtin) {
    case Builtin::Random:
      return apply(builtin, span, {}, real);
    case Builtin::Chance:
      return apply(builtin, span, {{plain(operands[0], name), real}}, {Kind::Bool});
    case Builtin::Roll:
      return apply_alike(builtin, span, {ints(operands[0]), ints(operands[1])});
    case Builtin::Poisson:
      return apply(builtin, span, {{operands[0], real}}, number_like(Kind::Int, operands[0]->type.leaf()));
    case Builtin::Binomial: {
      const ExprPtr trials = ints(operands[0]);
      return apply(builtin, span, {{trials, trials->type.leaf()}, {plain(operands[1], name), real}},
                   trials->type.leaf());
    }
    default:
      return apply_alike(builtin, span, std::move(operands));
  }
}

bool Checker::is_generic() const {
  const auto is_open_port = [](const ast::Statement& statement) {
    const auto* value = std::get_if<ast::ValueDecl>(&statement.node);
    const auto* array = value != nullptr && value->type ? std::get_if<ast::ArrayType>(&value->type->node) : nullptr;
    return value != nullptr && value->role == ast::Role::In && (!value->type || (array != nullptr && !array->element));
  };
  return called_at_ != Span{} || (scope_.kind != nullptr && std::ranges::any_of(scope_.kind->body, is_open_port));
}

ExprPtr Checker::aggregate(Builtin builtin, const Arguments& arguments, Span span, Hint hint) {
  ExprPtr values = expression(*arguments[0], builtin == Builtin::Count ? nullptr : hint);
  if (values->type.is(Kind::Optional) && values->type.element().inner) values = required(values);
  // Where a bundle could as well have been passed, a single value stands for a bundle of one.
  const bool lone = (values->type.is_number() || values->type.is(Kind::Bool)) && is_generic();
  const bool never_empty = lone || values->type.is(Kind::Bundle);
  if (never_empty) values = make({Op::Elements, array_of(values->type.leaf()), values->span, {values}});
  if (!values->type.is(Kind::Array)) return mismatch(values, "an array, a bundle or a generator");

  const Type& leaf = values->type.element().leaf();
  const bool of_bools = builtin == Builtin::Any || builtin == Builtin::All;
  if (builtin == Builtin::Count && (!leaf.core().is(Kind::Bool) || holds_array(space_.model, leaf))) {
    return make({.op = Op::Aggregate, .type = {Kind::Int}, .span = span, .operands = {values}, .builtin = builtin});
  }
  if (of_bools || builtin == Builtin::Count ? !leaf.is(Kind::Bool) : !leaf.is_number()) {
    values = each(values, "", values->span,
                  [&](ExprPtr x) { return of_bools || builtin == Builtin::Count ? bools(x) : numbers(x); });
  }
  if (values->failed()) return values;
  if (builtin == Builtin::Mean || builtin == Builtin::Quantile) {
    values = convert(values, values->type.with_core(number_like(Kind::Real, values->type.core())));
  }

  Expr result{
      .op = Op::Aggregate, .type = values->type.element(), .span = span, .operands = {values}, .builtin = builtin};
  if (builtin == Builtin::Count) result.type = result.type.with_leaf({Kind::Int});
  if (builtin == Builtin::Quantile) result.operands.push_back(coerce(expression(*arguments[1]), {Kind::Real}));
  if (of_bools || builtin == Builtin::Sum || builtin == Builtin::Count) return make(std::move(result));
  result.type = optional_of(result.type);
  return never_empty ? unwrap(make(std::move(result)), Op::Unwrap) : make(std::move(result));
}

ExprPtr Checker::choice(Builtin builtin, const Arguments& arguments, Span span) {
  const auto* generator = std::get_if<ast::Generator>(&arguments.back()->node);
  ExprPtr candidates = nullptr;
  if (generator != nullptr && generator->by) {
    candidates = generate(generator->clauses, arguments.back()->span, [&] {
      const ExprPtr value = element(*generator->element, nullptr);
      const ExprPtr score = single(numbers(expression(*generator->by)));
      const Type type = builtin == Builtin::Pick ? Type{Kind::Real} : decided(score->type);
      return make({Op::Scored, value->type, score->span, {value, convert(score, type)}});
    });
  } else if (builtin != Builtin::Pick) {
    error(Code::BadArguments, arguments.back()->span, "this needs a score").hint("write `x for x in xs by score`");
    return invalid(span);
  } else {
    candidates = expression(*arguments.back());
    if (!candidates->type.is(Kind::Array)) return mismatch(candidates, "an array or a generator");
    if (const ExprPtr rows = plain_rows(space_.model, candidates)) {
      return make({.op = Op::AnyOne,
                   .type = optional_of(rows->type.element()),
                   .span = span,
                   .operands = {rows},
                   .salt = next_draw()});
    }
    candidates = each(candidates, "", span, [&](ExprPtr x) {
      return make({Op::Scored, x->type, span, {not_array(x), literal({Kind::Real}, 1, span)}});
    });
  }
  if (candidates->failed()) return candidates;
  Expr result{
      .op = Op::Aggregate, .type = candidates->type, .span = span, .operands = {candidates}, .builtin = builtin};
  if (builtin == Builtin::Top) {
    result.operands.push_back(coerce(expression(*arguments[0]), {.kind = Kind::Int, .bare = true}));
  } else {
    result.type = optional_of(candidates->type.element());
  }
  if (builtin == Builtin::Pick) result.salt = next_draw();
  return make(std::move(result));
}

ExprPtr Checker::call_builtin(const ast::Call& node, Span span, Hint hint) {
  const auto found = std::ranges::find(signatures(), node.callee.text, &Signature::name);
  if (found == signatures().end()) return nullptr;
  const Builtin builtin = found->builtin;
  if (builtin >= Builtin::Share) return division(builtin, node, span, hint);
  const bool extreme = builtin == Builtin::Min || builtin == Builtin::Max;
  if (extreme && node.arguments.size() > 1) {
    auto [result, second] = operands(*node.arguments[0].value, *node.arguments[1].value, hint, true);
    result = apply_alike(builtin, span, {result, second});
    for (const ast::Argument& argument : std::span(node.arguments).subspan(2)) {
      result = apply_alike(builtin, span, {result, expression(*argument.value, &result->type)});
    }
    return result;
  }
  const auto arguments = arrange(node, found->parameters);
  if (!arguments) return invalid(span);
  if (builtin >= Builtin::Best) return choice(builtin, *arguments, span);
  if (builtin >= Builtin::Sum || extreme) return aggregate(builtin, *arguments, span, hint);

  std::vector<ExprPtr> values;
  for (const ast::Expr* argument : *arguments) {
    const bool keeps_unit = builtin < Builtin::Sqrt;
    values.push_back(expression(*argument, !values.empty() ? &values[0]->type : keeps_unit ? hint : nullptr));
  }
  return builtin >= Builtin::Random ? draw(builtin, found->name, values, span)
                                    : scalar_builtin(builtin, found->name, values, span);
}

}  // namespace oikos::checking
