#include "lang/check/commands.h"

#include <algorithm>

#include "lang/check/declare_types.h"
#include "lang/check/steps.h"

namespace oikos::checking {
namespace {

/// A parameter with no type gets the error type, so that the rest is checked even if nothing calls it.
void check_declared(Session& session, int name) {
  Workspace& space = session.space;
  std::vector<Type> types;
  for (const ast::Binding& parameter : space.exchanges[name]->parameters) {
    types.push_back(parameter.type ? resolve_type(space, *parameter.type) : Type{});
  }
  const int index = StepChecker::exchange(session, name, types, {});
  if (index >= 0) space.model.changes.add(space.model.exchanges[index].changes);
}

void check_rule(Session& session, int value) {
  Workspace& space = session.space;
  const ast::Rule& rule = *space.plans[value].rule;
  const ExprPtr decision = space.model.values[value].definition;
  if (decision == nullptr || decision->failed()) return;
  model::Rule checked{value, rule.shuffled};
  std::span parts(decision->operands);
  for (const ast::Choice& choice : rule.choices) {
    const int name = space.find_global(choice.call.callee)->index;
    const std::size_t count = space.exchanges[name]->parameters.size();
    checked.exchanges.push_back(
        StepChecker::exchange(session, name, types_of(parts.subspan(1, count)), choice.call.callee.span));
    checked.arguments.push_back(count);
    parts = parts.subspan(1 + count);
  }
  space.model.rules.push_back(std::move(checked));
}

void check_scenario(Session& session, const ast::ScenarioDecl& scenario) {
  Workspace& space = session.space;
  model::Scenario checked{scenario.name.text};
  for (const ast::Moment& moment : scenario.moments) {
    const auto* tick = std::get_if<ast::Number>(&moment.tick->node);
    if ((tick == nullptr || !tick->whole) && !std::holds_alternative<ast::Invalid>(moment.tick->node)) {
      space.error(Code::NotConstant, moment.tick->span, "`at` takes a plain whole number of ticks");
    }
    model::Script script{checked.name, moment.tick->span, tick != nullptr ? tick->whole.value_or(0) : 0};
    StepChecker(session, true).script(moment.steps, false, script);
    space.model.changes.add(script.changes);
    checked.scripts.push_back(std::move(script));
  }
  std::ranges::sort(checked.scripts, {},
                    [](const model::Script& script) { return std::pair(script.tick, script.span); });
  space.model.scenarios.push_back(std::move(checked));
}

}  // namespace

void check_commands(Session& session) {
  Workspace& space = session.space;
  if (space.over_limit) return;
  for (int name = 0; name < std::ssize(space.exchanges); ++name) {
    if (!space.is_standard(space.exchanges[name]->name)) check_declared(session, name);
  }
  for (int value = 0; value < std::ssize(space.plans); ++value) {
    if (space.plans[value].rule != nullptr) check_rule(session, value);
  }
  for (const model::Exchange& exchange : space.model.exchanges) space.model.changes.add(exchange.changes);
  for (const ast::ScenarioDecl* scenario : space.scenarios) check_scenario(session, *scenario);
  for (const ast::TestDecl* test : space.tests) {
    model::Script script{test->name.text, test->name.span};
    StepChecker(session, true).script(test->steps, true, script);
    space.model.tests.push_back(std::move(script));
  }
}

void name_exchanges(Workspace& space) {
  model::Model& model = space.model;
  std::map<int, int> numbers;
  for (const model::Exchange& exchange : model.exchanges) numbers.emplace(exchange.name, 0);
  for (auto& [declared, number] : numbers) {
    const ast::ExchangeDecl& exchange = *space.exchanges[declared];
    const int attempts =
        space.add_value(space.top(), "attempts of " + exchange.name.text, exchange.name.span, Role::Tally);
    model.values[attempts].type = {Kind::Int};
    model.order.push_back(attempts);
    number = static_cast<int>(model.exchange_names.size());
    model.exchange_names.push_back({exchange.name.text, exchange.is_private, attempts});
  }
  for (model::Exchange& exchange : model.exchanges) exchange.name = numbers[exchange.name];
}

}  // namespace oikos::checking
