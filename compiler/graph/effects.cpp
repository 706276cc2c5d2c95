#include "compiler/graph/effects.h"

#include <algorithm>

namespace oikos::graph {
namespace {

using enum ir::Arithmetic;
using model::Kind;
using model::Role;

int outermost(const std::vector<Leaf>& leaves, int leaf) {
  return leaves[leaf].presence < 0 ? leaf : outermost(leaves, leaves[leaf].presence);
}

}  // namespace

void Effects::report(int value, const Scalars& scalars) {
  const NodeId fault = op_.worst(scalars);
  if (fault == op_.no_fault) return;
  const model::Value& source = model_.values[value];
  const bool named = source.role != Role::Check && source.role != Role::Expect && source.role != Role::Hidden;
  const int subject = source.role == Role::Next ? source.target : value;
  graph_.schema.guards.push_back({source.entity, named ? subject : -1});
  const auto costliest = std::ranges::max(scalars, {}, [&](const Scalar& scalar) { return graph_[scalar.value].cost; });
  effects_[value].push_back(graph_.make(
      {Op::Report, ir::Scalar::Void, {fault, costliest.value}, std::ssize(graph_.schema.guards) - 1, source.entity}));
}

// An optional keeps or loses its value as a whole.
void Effects::keep_finite(const std::vector<Leaf>& leaves, Scalars& scalars, const Scalars& fallback, Span span) {
  Nodes sound(leaves.size(), graph_.boolean(true));
  for (int i = 0; i < std::ssize(leaves); ++i) {
    if (leaves[i].kind != Kind::Real) continue;
    NodeId& whole = sound[outermost(leaves, i)];
    whole = op_(And, whole, op_.finite(scalars[i].value));
  }
  for (int i = 0; i < std::ssize(leaves); ++i) {
    const NodeId keep = sound[outermost(leaves, i)];
    scalars[i] = {graph_.select(keep, scalars[i].value, fallback[i].value),
                  op_.worst(scalars[i].fault, op_.fault_when(op_(Not, keep), Cause::NotFinite, span))};
  }
}

// All within an absent optional becomes 0, so that equal states have equal bits.
void Effects::clear_absent(const std::vector<Leaf>& leaves, Scalars& scalars) {
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    if (leaves[i].presence < 0) continue;
    const Scalar present = op_.clean(scalars[leaves[i].presence].value);
    scalars[i] = op_.choose(present, scalars[i], op_.clean(op_.zero_like(scalars[i].value)));
  }
}

Scalars Effects::as_stored(const std::vector<Leaf>& leaves, Scalars scalars) {
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    if (leaves[i].kind == Kind::Row) scalars[i].value = graph_.handle(leaves[i].index, scalars[i].value);
  }
  clear_absent(leaves, scalars);
  return scalars;
}

// An optional is present if any part of it is given, and is none if a part is given as none.
void Effects::take_given(const Storage& storage, Scalars& scalars, NodeId row) {
  const std::vector<Leaf>& leaves = storage.leaves;
  Nodes has_value(leaves.size(), graph_.boolean(false));
  Nodes has_none = has_value;
  for (std::size_t i = leaves.size(); i-- > 0;) {
    if (leaves[i].is_presence()) {
      scalars[i] = op_.choose(op_.clean(op_(Or, has_value[i], has_none[i])), op_.clean(has_value[i]), scalars[i]);
    } else {
      const NodeId given = graph_.load(ir::Scalar::Int, storage.given[i], row);
      has_value[i] = op_(Equal, given, graph_.integer(static_cast<int>(rt::Given::Value)));
      has_none[i] = op_(Equal, given, graph_.integer(static_cast<int>(rt::Given::None)));
      const NodeId either = op_(NotEqual, given, graph_.integer(static_cast<int>(rt::Given::No)));
      scalars[i] =
          op_.choose(op_.clean(either), op_.clean(graph_.load(leaves[i].scalar(), storage.keys[i], row)), scalars[i]);
    }
    if (const int presence = leaves[i].presence; presence >= 0) {
      has_value[presence] = op_(Or, has_value[presence], has_value[i]);
      if (!leaves[i].is_presence()) has_none[presence] = op_(Or, has_none[presence], has_none[i]);
    }
  }
  clear_absent(leaves, scalars);
}

void Effects::start(int index) {
  const model::Value& value = model_.values[index];
  const Storage& storage = layout_[index];
  const bool has_optional = std::ranges::any_of(storage.leaves, &Leaf::is_presence);
  if (value.definition == nullptr && !has_optional) return;
  const Scalars zeros = evaluator_.zero(value.type);
  Scalars scalars = zeros;
  if (value.definition != nullptr) {
    scalars = as_stored(storage.leaves, evaluator_.define(value));
    keep_finite(storage.leaves, scalars, zeros, value.definition->span);
  }
  if (!storage.given.empty()) take_given(storage, scalars, graph_.row(value.entity));
  for (std::size_t i = 0; i < scalars.size(); ++i)
    effects_[index].push_back(graph_.store(storage.keys[i], scalars[i].value));
  report(index, scalars);
}

void Effects::latch(int index) {
  const model::Value& value = model_.values[index];
  const Storage& storage = layout_[value.target];
  Scalars scalars = as_stored(storage.leaves, evaluator_.define(value));
  Scalars old;
  for (const Keys& keys : storage.keys) {
    const auto latest = evaluator_.ring_index(keys, keys.count - 1);
    old.push_back(op_.clean(graph_.load(storage.leaves[old.size()].scalar(), keys, graph_.row(value.entity), latest)));
  }
  keep_finite(storage.leaves, scalars, old, value.span);
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    effects_[index].push_back(
        graph_.store(storage.keys[i], scalars[i].value, evaluator_.ring_index(storage.keys[i], 0)));
  }
  report(index, scalars);
}

void Effects::guard(int index) {
  const model::Value& value = model_.values[index];
  Schema& schema = graph_.schema;
  std::vector<rt::MessagePiece> pieces;
  for (const model::MessagePiece& piece : value.message) pieces.push_back({schema.keep(piece.text), piece.value});
  const rt::Severity severity = value.role == Role::Expect ? rt::Severity::Error : rt::Severity::Fault;
  schema.sites.push_back({schema.place(value.span), severity, schema.keep(std::move(pieces)), nullptr});
  const int site = static_cast<int>(schema.sites.size()) - 1;
  Scalars holds = evaluator_.define(value);
  for (Scalar& key : holds) key.fault = op_.worst(key.fault, op_.fault_when(op_(Not, key.value), site));
  report(index, holds);
}

void Effects::define(int index) {
  const model::Value& value = model_.values[index];
  if (value.stored()) return start(index);
  if (value.role == Role::Next) return latch(index);
  if (value.role == Role::Check || value.role == Role::Expect) return guard(index);
  if (value.type.is(Kind::Array)) return;
  Scalars scalars = evaluator_.define(value);
  if (value.role == Role::Out) {
    const std::vector<Leaf> leaves = leaves_of(model_, value.type);
    clear_absent(leaves, scalars);
    keep_finite(leaves, scalars, evaluator_.zero(value.type), value.definition->span);
  }
  evaluator_.publish(index, scalars);
  report(index, scalars);
}

Nodes Effects::record(int value, rt::Source source) {
  const Storage& storage = layout_.record(value, source);
  Scalars scalars;
  for (const NodeId node : evaluator_.published(value)) scalars.push_back(op_.clean(node));
  Nodes stores;
  for (const Scalar& scalar : as_stored(storage.leaves, scalars))
    stores.push_back(graph_.store(storage.keys[stores.size()], scalar.value));
  return stores;
}

}  // namespace oikos::graph
