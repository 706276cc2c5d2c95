// What happens when a step fails: undoing, outcomes, and `always` and `failure` steps.
#include <algorithm>
#include <utility>

#include "compiler/graph/commands.h"

namespace oikos::graph {
namespace {

using enum ir::Arithmetic;
using model::Action;
using model::Behaviour;
using rt::Outcome;

/// Each way out of a region with no journal has a store for each write before it.
constexpr std::int64_t max_unjournalled_writes = 16;

}  // namespace

bool CommandWriter::needs_journal(std::span<const Step> steps, std::int64_t& budget) const {
  const auto writes = [&](model::ExprPtr target) {
    if (target == nullptr) return false;
    const model::Value& field = model_.values[target_root(*target).index];
    budget -= model_.size(target->type);
    return budget < 0 || field.role == model::Role::Param || guarded_.contains(field.entity);
  };
  return std::ranges::any_of(steps, [&](const Step& step) {
    if (step.action <= Action::Out) return false;
    if (step.action == Action::Transfer || step.action == Action::Set)
      return std::ranges::any_of(std::span(step.operands).subspan(1), writes);
    if (--budget < 0) return true;
    switch (step.action) {
      case Action::Call:
        return needs_journal(model_.exchanges[step.index].steps, budget);
      case Action::Branch:
        return needs_journal(step.body, budget) || needs_journal(step.otherwise, budget);
      case Action::Spawn:
        return guarded_.contains(step.index);
      case Action::Remove:
        return clears_guarded_;
      default:
        return step.action != Action::Emit;
    }
  });
}

NodeId CommandWriter::noted(rt::Service wanted, Nodes operands) {
  if (!region_->journal && !std::exchange(region_->noted, true)) {
    region_->undo.push_back(call_of(rt::Service::Rollback));
    region_->finish.push_back(call_of(rt::Service::Commit));
  }
  return service(wanted, std::move(operands));
}

// What it leaves to be undone or finished counts afterwards only if it was taken.
CommandWriter::Living CommandWriter::side(NodeId taken, const Steps& steps, const Env& env) {
  const Region before = *region_;
  Living living = evaluator_.living;
  if (!steps.empty()) when(taken, [&] { run(steps, env); });
  for (const auto list : {&Region::undo, &Region::ledger, &Region::finish}) {
    Statements& all = region_->*list;
    Statement added{Is::When, {taken}};
    added.body.assign(all.begin() + std::ssize(before.*list), all.end());
    if (added.body.empty()) continue;
    if (list == &Region::undo) std::ranges::reverse(added.body);
    all.resize((before.*list).size());
    all.push_back(std::move(added));
  }
  region_->noted = before.noted;
  return std::exchange(evaluator_.living, living);
}

CommandWriter::Region CommandWriter::region(std::span<const Step> steps, const Body& body) {
  Region own{variable(number(0)), variable(number(0)), variable(number(0))};
  std::int64_t budget = graph_.optimisations.inline_undo ? max_unjournalled_writes : 0;
  own.journal = (region_ != nullptr && region_->journal) || needs_journal(steps, budget);
  Region* const outer = std::exchange(region_, &own);
  if (own.journal) service(rt::Service::Begin);
  nest(Is::Loop, {}, [&] {
    body();
    if (own.journal && !guarded_.empty()) verify();
    if (!own.ledger.empty())
      for_ledger([&] {
        *block_ = own.ledger;
        service(rt::Service::Commit);
      });
    block_->insert(block_->end(), own.finish.begin(), own.finish.end());
    break_out();
  });
  if (own.journal) {
    when(is(own.outcome, Outcome::Ok), [&] { service(rt::Service::Commit); });
    when(op_(Not, is(own.outcome, Outcome::Ok)), [&] { service(rt::Service::Rollback); });
  }
  region_ = outer;
  evaluator_.living.clear();
  return own;
}

// The step to blame is known only when it runs; `attempt` makes it an abort if that step is an `assert`.
void CommandWriter::verify() {
  const NodeId cause = service(rt::Service::Verify);
  when(op_(NotEqual, cause, number(0)), [&] {
    NodeId broken = graph_.boolean(false);
    for (int site = 0; site < std::ssize(schema_.sites); ++site) {
      if (schema_.sites[site].severity == rt::Severity::Broken)
        broken = op_(Or, broken, op_(Equal, cause, number(site + 1)));
    }
    when(op_(Not, broken), [&] { fault_at(op_(Subtract, cause, number(1))); });
    assign({region_->outcome, region_->cause, region_->step},
           {number(static_cast<int>(Outcome::Failed)), cause, graph_.cell(rt::step_cell)});
    break_out();
  });
}

void CommandWriter::leave(NodeId outcome, NodeId cause) {
  assign({region_->outcome, region_->cause, region_->step}, {outcome, cause, number(region_->at_step)});
  block_->insert(block_->end(), region_->undo.rbegin(), region_->undo.rend());
  break_out();
}

// A read of a removed row comes this way too. The runtime tells it from a fault by its site.
void CommandWriter::fault_at(NodeId site) {
  const auto [guard, fresh] = guards_.try_emplace({actor_.table, actor_.exchange}, schema_.guards.size());
  if (fresh) schema_.guards.push_back({actor_.table, -1, actor_.exchange});
  const NodeId counted =
      op_(NotEqual, service(rt::Service::Fault, {number(guard->second), site, actor_.row}), number(0));
  const NodeId aborts = op_(Or, counted, graph_.boolean(region_->asserts));
  leave(graph_.select(aborts, number(static_cast<int>(Outcome::Aborted)), number(static_cast<int>(Outcome::Failed))),
        graph_.select(counted, number(0), op_(Add, site, number(1))));
}

NodeId CommandWriter::explain(const Step& step, const Env& env) {
  auto [entry, fresh] = messages_.try_emplace(&step);
  auto& [site, parcels] = entry->second;
  if (fresh) {
    std::vector<rt::MessagePiece> pieces;
    for (const model::Piece& piece : step.message) {
      parcels.push_back(piece.value != nullptr ? layout_.add_parcel("shown", piece.value->type, piece.value->span)
                                               : -1);
      pieces.push_back({schema_.keep(piece.text), parcels.back()});
    }
    site = schema_.add_site(step.span, pieces, rt::Severity::Refusal);
  }
  for (std::size_t i = 0; i < parcels.size(); ++i) {
    if (parcels[i] >= 0) send(parcels[i], evaluator_.scalars(*step.message[i].value, env));
  }
  return number(site + 1);
}

void CommandWriter::require(NodeId condition, Span span, const char* reason) {
  when(op_(Not, condition), [&] {
    const NodeId cause = region_->explained_by != nullptr
                             ? explain(*region_->explained_by, *region_->explained_in)
                             : number(schema_.add_site(span, reason, "", rt::Severity::Refusal) + 1);
    leave(number(static_cast<int>(region_->asserts ? Outcome::Aborted : Outcome::Failed)), cause);
  });
}

void CommandWriter::require_rows(const Val& value, const model::Type& type, Span span) {
  const std::vector<Leaf> leaves = leaves_of(model_, type);
  NodeId removed = graph_.boolean(false);
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    if (leaves[i].kind != model::Kind::Row) continue;
    NodeId dead = evaluator_.dead(leaves[i].index, value.scalars[i].value);
    for (int above = leaves[i].presence; above >= 0; above = leaves[above].presence)
      dead = op_(And, dead, value.scalars[above].value);
    removed = op_(Or, removed, dead);
  }
  require(op_(Not, removed), span, "this row has been removed");
}

Environment CommandWriter::enter(const model::Exchange& exchange, const std::vector<Val>& arguments, const Turn& turn,
                                 Val& result) {
  for (const Scalar& zero : evaluator_.zero(exchange.result)) result.scalars.push_back(op_.clean(variable(zero.value)));
  Env env{model::world, number(0), turn};
  for (int i = 0; i < std::ssize(arguments); ++i) env = env.with(i, arguments[i]);
  exchange_ = &exchange;
  result_ = &result;
  return env;
}

std::vector<Val> CommandWriter::arguments(const Step& step, const Env& env) {
  const Val none;
  const Val* const outer = std::exchange(result_, &none);  // Rows cannot move during an exchange.
  std::vector<Val> values;
  values.reserve(step.operands.size());
  for (const model::ExprPtr argument : step.operands)
    values.push_back(hold(evaluator_.evaluate(*argument, env), argument->type));
  result_ = outer;
  return values;
}

CommandWriter::Ending CommandWriter::attempt(const model::Exchange& exchange, const std::vector<Val>& arguments,
                                             std::span<const model::ExprPtr> written, const Turn& turn) {
  const auto outer = std::tuple(exchange_, result_, actor_);
  actor_.exchange = exchange.name;
  Val result;
  Env env = enter(exchange, arguments, turn, result);
  const Steps& steps = exchange.steps;
  std::vector<Env> names;
  const Region main = region(steps, [&] {
    region_->asserts = true;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const model::Type& type = written[i]->type;
      require_rows(arguments[i], type, written[i]->span);
      if (type.is(model::Kind::Row)) evaluator_.living[arguments[i].scalars[0].value] = type.index;
    }
    for (const Step& step : steps) {
      region_->at_step = static_cast<int>(names.size());
      region_->asserts = step.behaviour == Behaviour::Assert;
      names.push_back(env);
      if (step.behaviour == Behaviour::Failure) continue;
      if (region_->journal && !guarded_.empty())
        block_->push_back({Is::SetCell, {number(rt::step_cell), number(region_->at_step)}});
      run(step, env);
    }
  });

  when(op_(Not, is(main.outcome, Outcome::Ok)), [&] {
    for (int i = 0; i < std::ssize(steps); ++i) {
      if (steps[i].behaviour != Behaviour::Assert || !main.journal || guarded_.empty()) continue;
      when(op_(Equal, main.step, number(i)),
           [&] { assign({main.outcome}, {number(static_cast<int>(Outcome::Aborted))}); });
    }
    for (int i = 0; i < std::ssize(steps); ++i) {
      if (!steps[i].recovers()) continue;
      const NodeId due = steps[i].behaviour == Behaviour::Always ? op_(NotEqual, main.step, number(i))
                                                                 : op_(Less, main.step, number(i));
      when(op_(And, is(main.outcome, Outcome::Failed), due),
           [&] { region(std::span(steps).subspan(i, 1), [&] { run(steps[i], names[i]); }); });
    }
    for (const Scalar& out : result.scalars) assign({out.value}, {op_.zero_like(out.value)});
  });
  for_ledger([&] { service(rt::Service::Count, {number(exchange.name), main.outcome}); });
  std::tie(exchange_, result_, actor_) = outer;
  return {main, result};
}

}  // namespace oikos::graph
