// Defines named values, and reads them.
#include <algorithm>
#include <unordered_set>
#include <utility>

#include "compiler/graph/evaluator.h"
#include "compiler/graph/storing.h"

namespace oikos::graph {

using enum ir::Arithmetic;
using model::Kind;

Evaluator::Evaluator(const model::Model& model, const Layout& layout, Operations& operations, bool live)
    : model_(model),
      layout_(layout),
      op_(operations),
      graph_(operations.graph),
      live_(live),
      computed_(model.values.size()),
      positions_(model.values.size()),
      depth_(live ? procedure_depth : 0) {
  for (int position = 0; position < std::ssize(model.order); ++position) positions_[model.order[position]] = position;
}

Environment Evaluator::start_of(const model::Value& value, NodeId row) {
  if (!live_) op_.restart_faults();
  return {value.entity, row, {model::salt_of(model_.full_name(value))}};
}

Scalars Evaluator::work_out(int index, NodeId row) {
  const model::Value& value = model_.values[index];
  forget_calls();
  Scalars result = scalars(*value.definition, start_of(value, row));
  if (value.role == model::Role::Out) {
    const std::vector<Leaf> leaves = leaves_of(model_, value.type);
    clear_absent(op_, leaves, result);
    keep_finite(op_, leaves, result, zero(value.type), value.definition->span);
  }
  return result;
}

Scalars Evaluator::define(int index) {
  const model::Value& value = model_.values[index];
  if (value.recursion < 0) {
    computed_[index] = work_out(index, graph_.row(value.entity));
  } else if (!computed_[index]) {
    define_recursion(value.recursion);
  }
  return *computed_[index];
}

Scalars Evaluator::start_value(int index, NodeId row, const Turn& birth) {
  const model::Value& value = model_.values[index];
  if (value.definition == nullptr) return zero(value.type);
  const std::vector<Leaf> leaves = leaves_of(model_, value.type);
  forget_calls();
  Env env = start_of(value, row);
  env.turn = env.turn + birth;
  Scalars result = scalars(*value.definition, env);
  clear_absent(op_, leaves, result);
  keep_finite(op_, leaves, result, zero(value.type), value.definition->span);
  return result;
}

// Only what commands read is defined for them, in order, so that a long chain needs no deep recursion.
void Evaluator::define_for_commands(int value) {
  std::vector<int> missing{value};
  std::unordered_set<int> seen{value};
  for (std::size_t i = 0; i < missing.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
    for (const model::Read& read : model_.values[missing[i]].reads) {
      if (!model_.values[read.value].stored() && !computed_[read.value] && seen.insert(read.value).second)
        missing.push_back(read.value);
    }
  }
  std::ranges::sort(missing, {}, [&](int other) { return positions_[other]; });
  const int depth = std::exchange(depth_, procedure_depth);
  for (const int other : missing) {
    if (!model_.values[other].type.is(Kind::Array)) define(other);
  }
  forget_calls();
  depth_ = depth;
}

std::optional<NodeId> Evaluator::ring_index(const Keys& keys, int ahead) {
  if (keys.count == 1) return std::nullopt;
  return op_(Remainder, op_(Add, graph_.cell(rt::tick_cell), graph_.integer(ahead)), graph_.integer(keys.count));
}

NodeId Evaluator::dead(int table, NodeId row) {
  const auto known = living.find(row);
  return known != living.end() && known->second == table ? graph_.boolean(false) : graph_.dead(table, row);
}

// Only a command's own names can hold a removed row: no link or loop leads to one, and a view is given none.
Scalar Evaluator::row_of(const Expr& read, const Env& env) {
  const int entity = model_.values[read.index].entity;
  if (read.operands.empty()) return op_.clean(entity == model::world ? graph_.integer(0) : env.self);
  const Scalar row = scalar(read[0], env);
  const Node& node = graph_[row.value];
  if (!live_ || graph_.viewing || (node.free >> procedure_depth & 1U) == 0 || node.op == Op::Slot) return row;
  return {row.value, op_.worst(row.fault, op_.fault_when(dead(entity, row.value), Cause::Removed, read.span))};
}

Scalars Evaluator::read(const Expr& expr, const Env& env, Window window) {
  const model::Value& value = model_.values[expr.index];
  const Scalar row = row_of(expr, env);
  if (climb_ && climb_->recursion == value.recursion) {
    const Scalars all =
        row.value == climb_->row ? climb_->here.at(expr.index) : read_recursive(expr.index, row.value, climb_->turn);
    const NodeId fault = live_ ? op_.worst(row.fault, op_.worst(all)) : row.fault;
    Scalars result;
    for (const Scalar& part : std::span(all).subspan(window.first, window.count)) result.push_back({part.value, fault});
    return result;
  }
  if (!value.stored() && !computed_[expr.index]) define_for_commands(expr.index);
  const Storage& storage = layout_[expr.index];
  const NodeId fault =
      live_ && !value.stored() ? op_.worst(row.fault, graph_.at(op_.worst(defined(expr.index)), row.value)) : row.fault;
  Scalars result;
  for (std::size_t i = window.first; i < window.first + window.count; ++i) {
    if (!value.stored()) {
      result.push_back({graph_.at(defined(expr.index)[i].value, row.value), fault});
      continue;
    }
    const Leaf& leaf = storage.leaves[i];
    const NodeId stored = graph_.load(leaf.scalar(), storage.keys[i], row.value, ring_index(storage.keys[i], 1));
    result.push_back({leaf.kind == Kind::Row ? graph_.slot(leaf.index, stored) : stored, fault});
  }
  return result;
}

}  // namespace oikos::graph
