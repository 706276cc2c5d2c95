// Exchanges as expressions see them: their arguments, `can`, and a rule's choices.
#include <fmt/format.h>

#include <algorithm>

#include "lang/check/checker.h"
#include "lang/check/declare_types.h"

namespace oikos::checking {

std::vector<Type> types_of(std::span<const ExprPtr> exprs) {
  std::vector<Type> types;
  for (const ExprPtr expr : exprs) types.push_back(expr->type);
  return types;
}

std::optional<std::vector<ExprPtr>> Checker::exchange_arguments(int name, const ast::Call& call) {
  const auto& parameters = space_.exchanges[name]->parameters;
  const auto given = arrange(call, parameters);
  if (!given) return std::nullopt;
  std::vector<ExprPtr> arguments;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const ast::Binding& parameter = parameters[i];
    const Type type = parameter.type ? resolve_type(space_, *parameter.type) : Type{};
    const Hint hint = parameter.type ? &type : nullptr;
    ExprPtr value = (*given)[i] != nullptr ? expression(*(*given)[i], hint) : default_value(parameter, hint);
    // An exchange has one body for each type, so a whole literal must choose: an int serves wherever a real does.
    value = parameter.type ? coerce(value, type) : as_int(value);
    arguments.push_back(value);
  }
  return arguments;
}

// The leading steps of an exchange, as one condition.
ExprPtr Checker::can_go_on(std::span<const ast::Step> steps, Span span) {
  if (steps.empty()) return literal({Kind::Bool}, 1, span);
  const ast::Step& step = steps[0];
  const Type flag{Kind::Bool};
  const auto both = [&](ExprPtr first, const std::function<ExprPtr()>& rest) {
    const Nested nested(*this);
    assume(first, true);
    return apply(Builtin::And, span, {{first, flag}, {rest(), flag}}, flag);
  };
  if (const auto* require = std::get_if<ast::Require>(&step.node)) {
    ExprPtr holds = bools(expression(*require->condition));
    if (holds->type.is(Kind::Bundle)) {
      const ExprPtr keys = make({Op::Elements, array_of(flag), span, {holds}});
      holds = make({.op = Op::Aggregate, .type = flag, .span = span, .operands = {keys}, .builtin = Builtin::All});
    }
    return both(holds, [&] { return can_go_on(steps.subspan(1), span); });
  }
  const ast::Binding& binding = std::get<ast::Bind>(step.node).binding;
  const Type type = binding.type ? resolve_type(space_, *binding.type) : Type{};
  ExprPtr value = expression(*binding.value, binding.type ? &type : nullptr);
  const bool unwraps = step.message && value->type.is(Kind::Optional);
  if (binding.type) value = coerce(value, unwraps ? optional_of(type) : type);
  const auto rest = [&] { return can_go_on(steps.subspan(1), span); };
  if (!unwraps) return let(value, binding.name.text, span, [&](ExprPtr) { return rest(); });
  return both(present(value, span), [&] {
    return let(value, binding.name.text, span, [&](ExprPtr local) { return both(present(local, span), rest); });
  });
}

ExprPtr Checker::can(const ast::Call& call, Span span) {
  const auto name = space_.expect_global(call.callee, Symbol::Is::Exchange);
  const auto arguments = name && reach_outside(call.callee) ? exchange_arguments(*name, call) : std::nullopt;
  if (!arguments) return invalid(span);
  for (const Checker* open = this; open != nullptr; open = open->caller_) {
    if (open->asks_ != *name) continue;
    error(Code::Recursion, call.callee.span,
          fmt::format("whether `{0}` can be done depends on whether `{0}` can be done", call.callee.text));
    return invalid(span);
  }

  const ast::ExchangeDecl& exchange = *space_.exchanges[*name];
  std::size_t leading = 0;
  for (std::size_t i = 0; i < exchange.steps.size() && std::cmp_less(i, max_height); ++i) {
    const ast::Step& step = exchange.steps[i];
    const auto* bind = std::get_if<ast::Bind>(&step.node);
    const bool is_let = bind != nullptr && !bind->binding.is_out && !space_.calls_exchange(*bind->binding.value);
    if (step.behaviour == ast::Behaviour::Assert && (is_let || std::holds_alternative<ast::Require>(step.node))) {
      leading = i + 1;
    } else if (!is_let || step.message || step.behaviour != ast::Behaviour::Plain) {
      break;
    }
  }
  Checker callee(session_, space_.top(), footprint_);
  callee.caller_ = this;
  callee.asks_ = *name;
  for (std::size_t i = 0; i < arguments->size(); ++i)
    callee.bind(exchange.parameters[i].name.text, (*arguments)[i]->type, span);
  Expr asked{Op::Call, {Kind::Bool}, span, *arguments};
  const Type flag{Kind::Bool};
  ExprPtr holds = callee.can_go_on(std::span(exchange.steps).first(leading), span);
  for (const Local& parameter : callee.locals_) {
    const ExprPtr row = parameter.value;
    if (!row->type.is(Kind::Row) || holds->failed()) continue;
    holds = apply(Builtin::And, span, {{make({Op::Alive, flag, span, {row}}), flag}, {holds, flag}}, flag);
  }
  asked.operands.push_back(holds);
  if (asked.operands.back()->draws) asked.salt = next_draw();
  return make(std::move(asked));
}

ExprPtr Checker::decide(const ast::Rule& rule, Span span) {
  const Nested nested(*this);
  std::vector<ExprPtr> parts;
  for (const ast::Choice& choice : rule.choices) {
    const ExprPtr condition =
        choice.condition ? single(bools(expression(*choice.condition))) : literal({Kind::Bool}, 1, span);
    parts.push_back(condition);
    {
      const Nested chosen(*this);
      assume(condition, true);
      const auto name = space_.expect_global(choice.call.callee, Symbol::Is::Exchange);
      const auto arguments = name ? exchange_arguments(*name, choice.call) : std::nullopt;
      for (const ExprPtr argument : arguments.value_or(std::vector{invalid(span)})) {
        if (argument->type.is(Kind::Array)) {
          error(Code::NotStorable, argument->span, "a rule cannot pass an array").hint("pass the row that has it");
        }
        parts.push_back(argument);
      }
    }
    assume(condition, false);
  }
  return make({Op::Decide, {Kind::Bool}, span, parts});
}

}  // namespace oikos::checking
