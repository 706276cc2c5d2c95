#include "compiler/graph/effects.h"

#include <algorithm>
#include <utility>

#include "compiler/graph/storing.h"

namespace oikos::graph {
namespace {

using enum ir::Arithmetic;
using model::Role;

/// A rule's condition or argument of up to this many nodes may be worked out when it is wanted, and not stored.
constexpr int max_steady_nodes = 24;

}  // namespace

void Effects::report(int value, const Scalars& scalars) {
  const NodeId fault = op_.worst(scalars);
  if (fault == op_.no_fault) return;
  const model::Value& source = model_.values[value];
  const int subject = source.role == Role::Next ? source.target : value;
  graph_.schema.guards.push_back({source.entity, source.role < Role::Check ? subject : -1, -1});
  const auto costliest = std::ranges::max(scalars, {}, [&](const Scalar& scalar) { return graph_[scalar.value].cost; });
  effects_[value].push_back(graph_.make(
      {Op::Report, ir::Scalar::Void, {fault, costliest.value}, std::ssize(graph_.schema.guards) - 1, source.entity}));
}

// Says which leaves are given. An optional is present if any part of it is given, and none if a part is given as none.
Nodes Effects::take_given(const Storage& storage, Scalars& scalars, NodeId row) {
  const std::vector<Leaf>& leaves = storage.leaves;
  Nodes has_value(leaves.size(), graph_.boolean(false));
  Nodes has_none = has_value;
  Nodes given = has_value;
  for (std::size_t i = leaves.size(); i-- > 0;) {
    NodeId stored = has_value[i];
    if (leaves[i].is_presence()) {
      given[i] = op_(Or, has_value[i], has_none[i]);
    } else {
      const NodeId how = graph_.load(ir::Scalar::Int, storage.given[i], row);
      has_value[i] = op_(Equal, how, graph_.integer(static_cast<int>(rt::Given::Value)));
      has_none[i] = op_(Equal, how, graph_.integer(static_cast<int>(rt::Given::None)));
      given[i] = op_(NotEqual, how, graph_.integer(static_cast<int>(rt::Given::No)));
      stored = graph_.load(leaves[i].scalar(), storage.keys[i], row);
    }
    scalars[i] = op_.choose(op_.clean(given[i]), op_.clean(stored), scalars[i]);
    if (const int presence = leaves[i].presence; presence >= 0) {
      has_value[presence] = op_(Or, has_value[presence], has_value[i]);
      if (!leaves[i].is_presence()) has_none[presence] = op_(Or, has_none[presence], has_none[i]);
    }
  }
  clear_absent(op_, leaves, scalars);
  return given;
}

Scalars Effects::latest(int index) {
  const Storage& storage = layout_[index];
  const NodeId row = graph_.row(model_.values[index].entity);
  Scalars held;
  for (const Keys& keys : storage.keys) {
    const auto turn = evaluator_.ring_index(keys, keys.count - 1);
    held.push_back(op_.clean(graph_.load(storage.leaves[held.size()].scalar(), keys, row, turn)));
  }
  return held;
}

void Effects::start(int index) {
  const model::Value& value = model_.values[index];
  const Storage& storage = layout_[index];
  const bool has_optional = std::ranges::any_of(storage.leaves, &Leaf::is_presence);
  if (value.definition == nullptr && !has_optional) return;
  const bool listed = std::ranges::count(model_.entities[value.entity].listed, index) > 0;
  Scalars scalars =
      listed ? latest(index) : as_stored(op_, storage.leaves, evaluator_.start_value(index, graph_.row(value.entity)));
  const Nodes given = storage.given.empty() ? Nodes{} : take_given(storage, scalars, graph_.row(value.entity));
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    const Node fill{.op = Op::Fill, .type = ir::Scalar::Void, .subject = value.entity, .keys = storage.keys[i]};
    effects_[index].push_back(value.delay > 1 ? graph_.make(fill.with({scalars[i].value, given[i]}))
                                              : graph_.store(storage.keys[i], scalars[i].value));
  }
  report(index, scalars);
}

void Effects::list_rows(int index) {
  const int entity = model_.values[index].target;
  const auto [count, written] = evaluator_.list_rows(index);
  const Keys& rows = layout_[index].keys[0];
  report(index, {written});
  listings_[entity] = std::exchange(effects_[index], {graph_.store(rows, count)});
  // Nothing reads this, but only what is stored is worked out.
  const Keys unread{graph_.schema.add_column("listed", rt::world_table, 1, rt::Element::I64, rt::Lifetime::Start)};
  listings_[entity].push_back(graph_.store(unread, written.value));
}

void Effects::keep_acyclic(const model::Value& next, Scalars& link) {
  const Scalars old = latest(next.target);
  const auto target = [&](const Scalars& held) {
    return graph_.select(held[0].value, held[1].value, graph_.integer(-1));
  };
  const NodeId refused = op_.from_bits(
      graph_.among_all(rt::Service::Untangle, next.entity, 0, {target(old), target(link)}), ir::Scalar::Bool);
  const NodeId fault = op_.fault_when(refused, Cause::Loop, next.span);
  for (std::size_t i = 0; i < link.size(); ++i)
    link[i] = {graph_.select(refused, old[i].value, link[i].value), op_.worst(link[i].fault, fault)};
}

// Whatever needs one of its values needs the first, and so meets the faults of all.
void Effects::recur(const model::Recursion& recursion) {
  for (const int index : recursion.values) {
    if (model_.values[index].type.is(model::Kind::Array)) continue;
    report(index, evaluator_.define(index));
    std::ranges::copy(std::exchange(effects_[index], {}), back_inserter(effects_[recursion.values[0]]));
  }
}

void Effects::latch(int index) {
  const model::Value& value = model_.values[index];
  const Storage& storage = layout_[value.target];
  Scalars scalars = as_stored(op_, storage.leaves, evaluator_.define(index));
  keep_finite(op_, storage.leaves, scalars, latest(value.target), value.span);
  if (model_.values[value.target].acyclic) keep_acyclic(value, scalars);
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    effects_[index].push_back(
        graph_.store(storage.keys[i], scalars[i].value, evaluator_.ring_index(storage.keys[i], 0)));
  }
  report(index, scalars);
}

void Effects::guard(int index) {
  const model::Value& value = model_.values[index];
  std::vector<rt::MessagePiece> pieces;
  pieces.reserve(value.message.size());
  for (const model::MessagePiece& piece : value.message)
    pieces.push_back({graph_.schema.keep(piece.text), piece.value});
  const int site = graph_.schema.add_site(value.span, pieces,
                                          value.role == Role::Invariant ? rt::Severity::Broken : rt::Severity::Fault);
  Scalars holds = evaluator_.define(index);
  for (Scalar& key : holds) key.fault = op_.worst(key.fault, op_.fault_when(op_(Not, key.value), site));
  report(index, holds);
}

void Effects::define(int index) {
  const model::Value& value = model_.values[index];
  if (value.role == Role::Rows && !model_.entities[value.target].listed.empty()) return list_rows(index);
  if (value.stored()) return start(index);
  if (value.recursion >= 0) {
    if (model_.recursions[value.recursion].values[0] == index) recur(model_.recursions[value.recursion]);
    return;
  }
  if (value.role == Role::Next) return latch(index);
  if (value.role == Role::Check || value.role == Role::Invariant) return guard(index);
  if (value.role != Role::Rule && !value.type.is(model::Kind::Array)) report(index, evaluator_.define(index));
}

Nodes Effects::record(int value, rt::Source source) {
  const Storage& storage = layout_.record(value, source);
  Nodes stores;
  for (const Scalar& scalar : as_stored(op_, storage.leaves, evaluator_.defined(value))) {
    stores.push_back(graph_.store(storage.keys[stores.size()], scalar.value));
  }
  return stores;
}

// Whether it is small, and is the same all through a tick.
bool Effects::is_steady(NodeId id, int& budget) const {
  const Node& node = graph_[id];
  if (node.op == Op::Constant || node.op == Op::Row) return true;
  if (node.op == Op::Cell) return node.subject == rt::world_table;
  if (node.op == Op::Load) {
    const ColumnNote& note = graph_.schema.notes[node.keys.column];
    if (note.commanded || note.latched || note.group >= 0) return false;
  } else if (node.op != Op::Compute && node.op != Op::Id && node.op != Op::Slot && node.op != Op::Handle) {
    return false;
  }
  --budget;
  return budget >= 0 && std::ranges::all_of(node.operands, [&](NodeId operand) { return is_steady(operand, budget); });
}

NodeId Effects::remember(NodeId id, NodeId wanted, int rule) {
  int budget = graph_.optimisations.recompute ? max_steady_nodes : 0;
  if (is_steady(id, budget)) return id;
  const Node& node = graph_[id];
  if (node.closed()) wanted = graph_.boolean(true);

  const Keys keys{graph_.schema.add_column("decision", node.table, 1, element_for(node.type), rt::Lifetime::Scratch)};
  graph_.choices.insert(wanted);
  effects_[rule].push_back(graph_.store(keys, graph_.select(wanted, id, op_.zero_like(id))));
  return graph_.load(node.type, keys, graph_.row(node.table));
}

std::vector<Decision> Effects::decide(const model::Rule& rule) {
  const model::Value& value = model_.values[rule.value];
  Environment env = evaluator_.start_of(value, graph_.row(value.entity));
  std::vector<Decision> decisions;
  Scalars all;
  Scalar open = op_.clean(graph_.boolean(true));
  auto part = value.definition->operands.begin();
  for (const std::size_t count : rule.arguments) {
    const Scalar taken = op_.both(open, evaluator_.scalars(**part++, env)[0]);
    all.push_back(taken);
    Decision& decision = decisions.emplace_back(Decision{remember(taken.value, graph_.boolean(true), rule.value)});
    while (decision.arguments.size() < count) {
      Nodes& argument = decision.arguments.emplace_back();
      for (const Scalar& scalar : evaluator_.scalars(**part++, env.given(taken.value))) {
        all.push_back({scalar.value, op_.only_if(taken.value, scalar.fault)});
        argument.push_back(remember(scalar.value, taken.value, rule.value));
      }
    }
    open = op_.clean(op_(And, open.value, op_(Not, taken.value)));
    env = env.given(open.value);
  }
  report(rule.value, all);
  return decisions;
}

}  // namespace oikos::graph
