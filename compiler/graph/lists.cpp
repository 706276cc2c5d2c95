// What needs an order. The elements are written to a list, which the runtime works on: `quantile` and `top`.
#include <algorithm>
#include <limits>

#include "compiler/graph/evaluator.h"

namespace oikos::graph {

using enum ir::Arithmetic;

// It is a loop of one turn, so that no write is moved away from the others, or shared with another list.
Evaluator::List Evaluator::make_list(rt::Service service, rt::Form form, const Filler& fill) {
  const int depth = ++depth_;
  const NodeId list = graph_.item(depth);
  const NodeId zero = graph_.integer(0);
  NodeId index = zero;
  const Scalar argument = fill(list, index);
  const NodeId length = write_cells(list, index, 1, {argument});
  const NodeId ordered = graph_.ask(service, 0, {list, length, graph_.integer(form.bits())});
  const NodeId count = op_(Quotient, index, graph_.integer(form.width));
  --depth_;
  Nodes results = graph_.iterate({Walk::List, 0, zero, graph_.integer(1)}, depth, graph_.boolean(true),
                                 {zero, zero, op_.no_fault}, {ordered, count, argument.fault});
  if (graph_.bits(count)) results[1] = count;
  if (graph_.bits(argument.fault)) results[2] = argument.fault;
  results = graph_.lift(std::move(results));
  return {results[0], results[1], results[2]};
}

NodeId Evaluator::write_cells(NodeId list, NodeId index, int width, const Scalars& cells) {
  const NodeId roomy = graph_.ask(rt::Service::Reserve, 0, {list, op_(Add, index, graph_.integer(width)), list});
  for (const Scalar& cell : cells)
    index = graph_.make({Op::Write, ir::Scalar::Int, {roomy, index, op_.to_bits(cell.value)}});
  return op_(Add, index, graph_.integer(width - std::ssize(cells)));
}

NodeId Evaluator::write_all(NodeId list, NodeId& index, int width, const Array& parts, const Terms& terms) {
  const auto write = [&](const Nodes& state, const Val& element, const Env&) {
    const Scalars cells = terms(element.scalars);
    return Scalars{{write_cells(list, state[0], width, cells), op_.worst(cells)}};
  };
  const State written = fold(parts, {model::world, graph_.integer(0), {}}, {{index}, op_.no_fault}, write);
  index = written.values[0];
  return written.fault;
}

NodeId Evaluator::cell_of(NodeId list, int width, NodeId record, int cell, ir::Scalar type) {
  const NodeId index = op_(Add, op_(Multiply, record, graph_.integer(width)), graph_.integer(cell));
  return op_.from_bits(graph_.ask(rt::Service::Read, 0, {list, index, graph_.integer(0)}), type);
}

Scalar Evaluator::quantile(const Array& parts, std::size_t key, Scalar fraction, Span span) {
  const NodeId one = graph_.integer(1);
  const NodeId sound =
      op_(And, op_(LessEqual, graph_.real(0), fraction.value), op_(LessEqual, fraction.value, graph_.real(1)));
  const auto place_among = [&](NodeId count) {
    return op_(Multiply, graph_.select(sound, fraction.value, graph_.real(0)), op_(ToReal, op_(Subtract, count, one)));
  };
  const auto ordered = [&](bool whole) {
    return make_list(rt::Service::Select, {.width = 1}, [&](NodeId list, NodeId& index) -> Scalar {
      const NodeId fault = write_all(list, index, 1, parts, [&](const Scalars& element) {
        const NodeId no_nan = op_(Min, element[key].value, graph_.real(std::numeric_limits<double>::infinity()));
        return Scalars{{no_nan, element[key].fault}};
      });
      return {whole ? graph_.integer(-1) : op_(ToInt, op_(Floor, place_among(index))), fault};
    });
  };
  // One sort serves all who ask with fractions of their own.
  const List list = ordered(!graph_[fraction.value].closed());

  const NodeId place = place_among(list.count);
  const NodeId before = op_(Max, op_(ToInt, op_(Floor, place)), graph_.integer(0));
  const NodeId low = cell_of(list.list, 1, before, 0, ir::Scalar::Real);
  const NodeId high = cell_of(list.list, 1, before, 1, ir::Scalar::Real);
  const NodeId along = op_(Subtract, place, op_(Floor, place));
  const NodeId exact = op_(Or, op_(Equal, along, graph_.real(0)), op_(Equal, low, high));
  const NodeId value = graph_.select(exact, low, op_(Add, low, op_(Multiply, along, op_(Subtract, high, low))));
  const NodeId fault =
      op_.worst(op_.worst(list.fault, fraction.fault), op_.fault_when(op_(Not, sound), Cause::BadQuantile, span));
  return {graph_.select(sound, value, graph_.real(0)), fault};
}

Array Evaluator::top(const Expr& expr, const Env& env) {
  const Array parts = array(expr[0], env);
  const Scalar wanted = scalar(expr[1], env);
  const std::vector<Leaf> leaves = leaves_of(model_, expr.type.element());
  const rt::Form form{.width = 1 + static_cast<int>(leaves.size()),
                      .real_ranks = scored_within(expr[0])[1].type.is(model::Kind::Real)};
  // Likewise, one sort serves all who ask for numbers of their own.
  const NodeId all = graph_.integer(std::numeric_limits<std::int64_t>::max());
  const List list = make_list(rt::Service::Rank, form, [&](NodeId cells, NodeId& index) -> Scalar {
    const NodeId fault = write_all(cells, index, form.width, parts, [](Scalars element) {
      std::ranges::rotate(element, element.end() - 1);
      return element;
    });
    return {graph_[wanted.value].closed() ? wanted.value : all, fault};
  });

  const NodeId zero = graph_.integer(0);
  const NodeId count = op_(Max, op_(Min, wanted.value, list.count), zero);
  const auto each = [this, list, form, leaves, zero](NodeId turn) {
    const NodeId place = cell_of(list.list, form.width, turn, 0);
    Scalars element;
    for (const Leaf& leaf : leaves) {
      element.push_back(
          op_.clean(cell_of(list.list, form.width, turn, 1 + static_cast<int>(element.size()), leaf.scalar())));
    }
    return Array{{op_.clean(op_(NotEqual, place, zero)), {0, {place}}, {element}}};
  };
  const Scalar keep{graph_.boolean(true), op_.worst(wanted.fault, list.fault)};
  return {{keep, {}, {}, std::make_shared<const Loop>(Loop{{Walk::Numbers, 0, zero, count}, each})}};
}

}  // namespace oikos::graph
