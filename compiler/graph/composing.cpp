// Texts and arrays that the runtime makes. Each call gives a new thing and changes none, so these are values like any
// other, and can go through an `if`, a record or a `top`.
#include <algorithm>

#include "compiler/graph/evaluator.h"

namespace oikos::graph {

using enum ir::Arithmetic;
using rt::Service;

NodeId Evaluator::reached(const Env& env) {
  NodeId all = graph_.boolean(true);
  for (const NodeId condition : env.reached) all = op_(And, all, condition);
  return all;
}

NodeId Evaluator::if_reached(NodeId chain, const Env& env) {
  return graph_.select(reached(env), chain, graph_.integer(0));
}

NodeId Evaluator::compose(Service service, NodeId a, std::optional<NodeId> b, std::int64_t tag) {
  return graph_.ask(service, 0, {a, b.value_or(a), graph_.integer(tag)});
}

Scalar Evaluator::format(const Expr& expr, const Env& env) {
  NodeId chain = if_reached(graph_.integer(rt::empty_chain), env);
  NodeId fault = op_.no_fault;
  for (const model::ExprPtr piece : expr.operands) {
    const Scalar shown = scalar(*piece, env);
    chain =
        compose(Service::Append, chain, op_.to_bits(shown.value), tag_of(piece->type.kind, piece->type.index).bits());
    fault = op_.worst(fault, shown.fault);
  }
  return {compose(Service::Spell, chain), fault};
}

Scalars Evaluator::finite(Scalars value, const model::Type& type, Span span) {
  const std::vector<Leaf> leaves = leaves_of(model_, type);
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    NodeId fault = op_.no_fault;
    if (leaves[i].kind == model::Kind::Real) {
      fault = op_.fault_when(op_(Not, op_.finite(value[i].value)), Cause::NotFinite, span);
    } else if (leaves[i].kind == model::Kind::Array) {
      const model::Type& element = *leaves[i].element;
      const NodeId zero = graph_.integer(0);
      const Terms faults = [&](const Scalars& item) { return Scalars{{zero, op_.worst(finite(item, element, span))}}; };
      fault = reduce(unbox(op_.clean(value[i].value), element), {{Add, zero}}, faults).fault;
    }
    for (int above = leaves[i].presence; above >= 0; above = leaves[above].presence)
      fault = op_.only_if(value[above].value, fault);
    value[i].fault = op_.worst(value[i].fault, fault);
  }
  return value;
}

Scalar Evaluator::seal(const Scalars& scalars) {
  NodeId chain = graph_.integer(rt::empty_chain);
  for (const Scalar& part : scalars) chain = compose(Service::Append, chain, op_.to_bits(part.value));
  return {compose(Service::Seal, chain), op_.worst(scalars)};
}

bool Evaluator::held_by_id(const Leaf& leaf) const {
  return rows_by_id_ && leaf.kind == model::Kind::Row && graph_.schema.tables[leaf.index].dead >= 0;
}

Scalars Evaluator::items(NodeId array, NodeId first, const model::Type& type) {
  Scalars result;
  for (const Leaf& leaf : leaves_of(model_, type)) {
    const NodeId bits = compose(Service::Item, array, op_(Add, first, graph_.integer(std::ssize(result))));
    result.push_back(op_.clean(held_by_id(leaf) ? graph_.ask(Service::Recall, leaf.index, {bits})
                                                : op_.from_bits(bits, leaf.scalar())));
  }
  return result;
}

Scalar Evaluator::box(const Array& parts, const model::Type& element, const Env& env) {
  const std::vector<Leaf> leaves = leaves_of(model_, element);
  const Step append = [&](const Nodes& state, const Val& item, const Env& inner) {
    NodeId chain = if_reached(state[0], inner);
    if (leaves.empty()) chain = compose(Service::Append, chain);
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      const NodeId value = item.scalars[i].value;
      chain = compose(Service::Append, chain,
                      held_by_id(leaves[i]) ? graph_.id(leaves[i].index, value) : op_.to_bits(value));
    }
    return Scalars{{chain, op_.worst(item.scalars)}};
  };
  const State chain =
      fold(parts, env, {{if_reached(graph_.integer(rt::empty_chain), env)}, op_.no_fault}, append, true);
  return {compose(Service::Seal, chain.values[0]), chain.fault};
}

Array Evaluator::unbox(Scalar array, const model::Type& element) {
  const NodeId width = graph_.integer(std::max<std::int64_t>(model_.size(element), 1));
  const NodeId count = op_(Quotient, compose(Service::Length, array.value), width);
  const auto each = [this, array, element, width](NodeId position) {
    const Scalars item = items(array.value, op_(Multiply, position, width), element);
    return Array{{op_.clean(graph_.boolean(true)), {0, {position}}, {item}}};
  };
  const Source all{Walk::Numbers, 0, graph_.integer(0), count};
  return {{{graph_.boolean(true), array.fault}, {}, {}, std::make_shared<const Loop>(Loop{all, each})}};
}

}  // namespace oikos::graph
