// The rows of `rows for`. They are counted first, so that too many are refused before they take any memory.
#include <algorithm>

#include "compiler/graph/evaluator.h"
#include "compiler/graph/storing.h"

namespace oikos::graph {
namespace {

using enum ir::Arithmetic;

/// Counts stop here, and so cannot overflow.
constexpr std::int64_t too_many = rt::max_rows + 1;

/// Unless they are `wanted`, the loops do not even turn.
Array only_when(Operations& op, NodeId wanted, Array parts) {
  for (Part& part : parts) {
    part.keep = op.both(op.clean(wanted), part.keep);
    if (!part.loop) continue;
    Loop loop = *part.loop;
    loop.source.end = op.graph.select(wanted, loop.source.end, loop.source.first);
    part.loop = std::make_shared<const Loop>(std::move(loop));
  }
  return parts;
}

}  // namespace

NodeId Evaluator::count_rows(const Array& parts) {
  NodeId total = graph_.integer(0);
  for (const Part& part : parts)
    total = op_(Add, total, graph_.select(part.keep.value, count_rows(part), graph_.integer(0)));
  return op_(Min, total, graph_.integer(too_many));
}

NodeId Evaluator::count_rows(const Part& part) {
  if (!part.loop) return graph_.integer(1);

  const Source& source = part.loop->source;
  const NodeId zero = graph_.integer(0);
  const NodeId limit = graph_.integer(too_many);
  const int depth = ++depth_;
  const Array inner = part.loop->each(graph_.item(depth));
  const NodeId each = count_rows(inner);
  --depth_;

  if (graph_[each].free >> depth == 0) {
    const NodeId turns = op_(Subtract, source.end, source.first);  // Below 0 if it overflows.
    return op_(Min, op_(Multiply, graph_.select(op_(Less, turns, zero), limit, op_(Min, turns, limit)), each), limit);
  }
  // The innermost loop over rows can have lanes. The others give up as soon as there are too many.
  if (source.walk != Walk::Numbers &&
      std::ranges::none_of(inner, [](const Part& other) { return other.loop != nullptr; })) {
    return graph_.reduce(Add, source, depth, zero, each);
  }
  const NodeId total = graph_.carried(depth, 0, ir::Scalar::Int);
  return graph_.iterate(source, depth, op_(Less, total, limit), {zero}, {op_(Add, total, each)})[0];
}

std::pair<NodeId, Scalar> Evaluator::list_rows(int index) {
  const model::Value& value = model_.values[index];
  const model::Type& record = value.definition->type.element();
  const std::vector<Leaf> leaves = leaves_of(model_, record);
  forget_calls();
  const Env env = start_of(value, graph_.integer(0));
  const NodeId wanted = op_(NotEqual, graph_.cell(graph_.schema.tables[value.target].listing_cell), graph_.integer(0));
  const Array parts = only_when(op_, wanted, array(*value.definition, env));

  // A candidate that is left out writes nothing, so the writes may be done in any order, or twice.
  const Step write = [&](const Nodes& state, const Val& element, const Env& inner) {
    NodeId slot = state[0];
    for (const NodeId condition : inner.reached) slot = graph_.select(condition, slot, graph_.integer(-1));
    Scalars fields = as_stored(op_, leaves, element.scalars);
    keep_finite(op_, leaves, fields, zero(record), value.span);
    NodeId next = op_(Add, state[0], graph_.integer(1));
    for (std::int64_t field = 0; field < std::ssize(fields); ++field) {
      const NodeId place = op_(Or, slot, graph_.integer(field << 32));
      next = op_(Add, next, graph_.ask(rt::Service::List, value.target, {place, op_.to_bits(fields[field].value)}));
    }
    return Scalars{{next, op_.worst(fields)}};
  };
  return {count_rows(parts), with_fault(fold(parts, env, {{graph_.integer(0)}, op_.no_fault}, write))[0]};
}

}  // namespace oikos::graph
