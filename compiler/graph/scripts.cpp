// Where commands come from: rules, tests and scenarios.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "compiler/graph/commands.h"
#include "compiler/graph/prefetch.h"

namespace oikos::graph {
namespace {

using enum ir::Arithmetic;
using model::Action;
using rt::Outcome;

bool has(const model::Step& step, Action first, Action last) {
  const auto within = [&](const model::Step& inner) { return has(inner, first, last); };
  return (step.action >= first && step.action <= last) || std::ranges::any_of(step.body, within) ||
         std::ranges::any_of(step.otherwise, within);
}

/// Whether a step only steers the script, and so is not made all-or-nothing.
bool steers(const model::Step& step) {
  return !has(step, Action::Transfer, Action::Try) || has(step, Action::Attempt, Action::Attempt) ||
         has(step, Action::Run, Action::Run);
}

}  // namespace

Procedure CommandWriter::rule(const model::Rule& rule, const std::vector<Decision>& decisions) {
  const model::Value& value = model_.values[rule.value];
  const std::string name = model_.full_name(value);
  return begin(name, false, [&] {
    const Env env{model::world, number(0), {model::salt_of(name + " acts")}};
    const NodeId rows = procedure_->locals[0];
    const int order = rule.shuffled ? lists_++ : -1;
    if (rule.shuffled)
      service(rt::Service::Shuffle, {number(order), rows, evaluator_.draw_key(env, model::salt_of("order"))});
    count_to(rows, [&](NodeId position) {
      const NodeId handle = rule.shuffled ? graph_.ask(rt::Service::Get, order, {position}) : position;
      const bool of_world = value.entity == model::world;
      const NodeId row = of_world ? number(0) : snapshot(graph_.slot(value.entity, handle));
      const Turn turn = env.turn + Turn{0, of_world ? Nodes{} : Nodes{graph_.id(value.entity, row)}};
      actor_ = {value.entity, row, -1};
      std::span<const model::ExprPtr> written(value.definition->operands);
      for (std::size_t choice = 0; choice < decisions.size(); ++choice) {
        when(graph_.substitute(decisions[choice].taken, row), [&] {
          std::vector<Val> arguments;
          for (const Nodes& argument : decisions[choice].arguments) {
            Val& held = arguments.emplace_back();
            // No step changes what a decision reads, so a number of the row is worked out only where it is used.
            const bool is_number = written[arguments.size()]->type.is(model::Kind::Int) ||
                                   written[arguments.size()]->type.is(model::Kind::Real);
            for (const NodeId part : argument) {
              const NodeId here = graph_.substitute(part, row);
              held.scalars.push_back(op_.clean(is_number && !graph_[here].closed() ? here : snapshot(here)));
            }
          }
          attempt(model_.exchanges[rule.exchanges[choice]], arguments, written.subspan(1), turn);
        });
        written = written.subspan(1 + rule.arguments[choice]);
      }
      if (!rule.shuffled && !of_world) prefetch_linked(graph_, value.entity, row, *block_);
    });
  });
}

void CommandWriter::script_attempt(const Step& step, Env& env) {
  static constexpr std::array outcomes{"is ok", "fails", "is aborted"};
  const model::Exchange& exchange = model_.exchanges[step.index];
  const model::ExchangeName& name = model_.exchange_names[exchange.name];
  const std::vector<Val> values = arguments(step, env);
  const Keys counter = layout_[name.attempts].keys[0];
  const NodeId earlier = snapshot(graph_.load(ir::Scalar::Int, counter, number(0)));
  block_->push_back({Is::Write, {number(0), op_(Add, earlier, number(1)), number(0)}, {}, counter});

  const bool excused = step.expected == model::Outcome::Aborted;
  if (excused) service(rt::Service::Excuse, {number(1)});
  const Ending ending = attempt(exchange, values, step.operands, {model::salt_of("attempt " + name.name), {earlier}});
  if (excused) service(rt::Service::Excuse, {number(0)});
  for (int outcome = 0; outcome < std::ssize(outcomes); ++outcome) {
    if (outcome == static_cast<int>(step.expected)) continue;
    when(op_(Equal, ending.region.outcome, number(outcome)), [&] {
      const std::string text = fmt::format("this attempt {}", outcomes[outcome]);
      const bool own = !step.message.empty();
      const NodeId site = own ? op_(Subtract, explain(step, env), number(1))
                              : number(schema_.add_site(step.span, text, "", rt::Severity::Refusal));
      service(rt::Service::Fail, {site, ending.region.cause});
      region_->at_step = -1;
      leave(number(static_cast<int>(Outcome::Failed)), number(0));
    });
  }
  if (step.local >= 0) env = env.with(step.local, hold(ending.result, exchange.result));
}

// The script's `at_step` is the site of the step to blame, or -1 once the failure has been told.
void CommandWriter::script_step(const Step& step, Env& env) {
  region_->at_step = schema_.add_site(step.span, "this step fails", "", rt::Severity::Refusal);
  if (steers(step)) return run(step, env);
  const Region own = region({&step, 1}, [&] { run(step, env); });
  when(op_(Not, is(own.outcome, Outcome::Ok)), [&] {
    service(rt::Service::Fail, {number(region_->at_step), own.cause});
    region_->at_step = -1;
    leave(own.outcome, number(0));
  });
}

Procedure CommandWriter::script(const model::Script& script) {
  return begin(script.name, true, [&] {
    actor_ = {model::world, number(0), -1};
    const Region whole = region({}, [&] {
      script_ = region_;
      run(script.steps, {model::world, number(0), {model::salt_of(fmt::format("{} at {}", script.name, script.tick))}});
    });
    script_ = nullptr;
    when(op_(And, op_(Not, is(whole.outcome, Outcome::Ok)), op_(LessEqual, number(0), whole.step)), [&] {
      const NodeId has_cause = op_(NotEqual, whole.cause, number(0));
      service(rt::Service::Fail, {graph_.select(has_cause, op_(Subtract, whole.cause, number(1)), whole.step)});
    });
  });
}

}  // namespace oikos::graph
