// Each kind of step, apart from those that write.
#include <utility>

#include "compiler/graph/commands.h"

namespace oikos::graph {

using enum ir::Arithmetic;
using model::Action;
using rt::Outcome;

void CommandWriter::run(const Steps& steps, Env env) {
  for (const Step& step : steps) region_ == script_ ? script_step(step, env) : run(step, env);
}

void CommandWriter::run(const Step& step, Env& env) {
  const Env before = env;
  const bool explains = region_->explained_by == nullptr && !step.message.empty();
  if (explains) std::tie(region_->explained_by, region_->explained_in) = std::pair(&step, &before);
  evaluator_.forget_calls();
  perform(step, env);
  if (explains) region_->explained_by = nullptr;
}

void CommandWriter::call(const Step& step, Env& env) {
  const model::Exchange& callee = model_.exchanges[step.index];
  const std::vector<Val> values = arguments(step, env);
  const Turn turn = env.turn + Turn{step.salt};
  if (step.action == Action::Try) {
    const NodeId outcome = attempt(callee, values, step.operands, turn).region.outcome;
    return when(op_(Not, is(outcome, Outcome::Ok)), [&] { run(step.otherwise, env); });
  }
  for (std::size_t i = 0; i < values.size(); ++i)
    require_rows(values[i], step.operands[i]->type, step.operands[i]->span);
  const auto outer = std::pair(exchange_, result_);
  Val result;
  run(callee.steps, enter(callee, values, turn, result));
  std::tie(exchange_, result_) = outer;
  if (step.local >= 0) env = env.with(step.local, hold(result, callee.result));
}

// A plain range is held as its two ends, however long it is.
std::pair<NodeId, std::function<Val(NodeId)>> CommandWriter::snapshot_list(const model::Expr& list, const Env& env) {
  const Val value = evaluator_.evaluate(list, env);
  if (list.op == model::Op::Each && list[0].op == model::Op::Range && list[1].op == model::Op::Array) {
    const Part& part = value.array->front();
    const Nodes ends = snapshot({{part.loop->source.first, part.keep.fault}, op_.clean(part.loop->source.end)});
    const NodeId count = op_(Subtract, ends[1], ends[0]);
    const NodeId most = number(std::numeric_limits<std::int64_t>::max());
    return {graph_.select(op_(Less, count, number(0)), most, count),
            [this, ends](NodeId position) { return Val{{op_.clean(op_(Add, ends[0], position))}}; }};
  }
  const std::shared_ptr<const Loop> loop = hold(value, list.type).array->front().loop;
  return {loop->source.end, [loop](NodeId position) { return loop->each(position)[0].element; }};
}

void CommandWriter::repeat(const Step& step, const Env& env) {
  const model::Expr& list = *step.operands[0];
  const model::Type& element = list.type.element();
  const auto [count, element_at] = snapshot_list(list, env);
  evaluator_.living.clear();  // An earlier turn may have removed any.
  count_to(count, [&](NodeId position) {
    const Val item = hold(element_at(position), element);
    const bool is_row = element.is(model::Kind::Row);
    Env inner = env.with(step.local, item);
    inner.turn = env.turn + Turn{0, {is_row ? graph_.id(element.index, item.scalars[0].value) : position, position}};
    when(is_row ? op_(Not, graph_.dead(element.index, item.scalars[0].value)) : graph_.boolean(true),
         [&] { run(step.body, inner); });
  });
  block_->push_back({Is::BreakUnless, {is(region_->outcome, Outcome::Ok)}});
}

void CommandWriter::set_out(const Step& step, const Env& env) {
  const auto& fields = model_.records[exchange_->result.index].fields;
  std::size_t next = 0;
  for (int field = 0; field < step.index; ++field) next += model_.size(fields[field].type);
  for (const NodeId value : storable(*step.operands[0], env)) assign({result_->scalars[next++].value}, {value});
}

void CommandWriter::perform(const Step& step, Env& env) {
  const auto first = [&] { return evaluator_.scalars(*step.operands[0], env); };
  switch (step.action) {
    case Action::Require: {
      Scalar all = op_.clean(graph_.boolean(true));
      for (const Scalar& key : first()) all = {op_(And, all.value, key.value), op_.worst(all.fault, key.fault)};
      return require(snapshot({all})[0], step.span, "this requirement does not hold");
    }
    case Action::Let:
    case Action::LetElse: {
      Val value = hold(evaluator_.evaluate(*step.operands[0], env), step.operands[0]->type);
      if (step.action == Action::LetElse) {
        require(value.scalars[0].value, step.span, "this is `none`");
        value.scalars.erase(value.scalars.begin());
      }
      env = env.with(step.local, value);
      return;
    }
    case Action::Out:
      return set_out(step, env);
    case Action::Transfer:
      return transfer(step, env);
    case Action::Set:
      return set(step, env);
    case Action::Spawn:
      return spawn(step, env);
    case Action::Remove: {
      const model::Type& type = step.operands[0]->type;
      const NodeId row = snapshot(first())[0];
      require_rows({{op_.clean(row)}}, type, step.operands[0]->span);
      const NodeId removed = noted(rt::Service::Remove, {number(type.index), row});
      std::erase_if(evaluator_.living, [&](const auto& known) {
        return known.second == type.index || dependants_.contains(known.second);
      });
      return require(op_(NotEqual, removed, number(0)), step.span,
                     "a link still points at this row, or at one that would go with it");
    }
    case Action::Emit: {
      const model::Type& type = step.operands[0]->type;
      const auto [event, fresh] = events_.try_emplace(type.index);
      if (fresh) event->second = layout_.add_parcel(model_.records[type.index].name, type, step.span);
      send(event->second, evaluator_.with_fault({storable(*step.operands[0], env), op_.no_fault}));
      noted(rt::Service::Emit, {number(event->second)});
      return;
    }
    case Action::Branch: {
      const NodeId taken = snapshot(first())[0];
      const Living one = side(taken, step.body, env);
      evaluator_.living = side(op_(Not, taken), step.otherwise, env);
      std::erase_if(evaluator_.living, [&](const auto& known) { return !one.contains(known.first); });
      return;
    }
    case Action::Repeat:
      return repeat(step, env);
    case Action::Attempt:
      return script_attempt(step, env);
    case Action::Run:
      return require(op_(NotEqual, service(rt::Service::Run, snapshot(first())), number(0)), step.span,
                     "a fault ended this run");
    default:
      return call(step, env);
  }
}

}  // namespace oikos::graph
