// Values that read themselves along an acyclic link. One loop goes through the rows in an order that the runtime
// gives, and puts each row's values where the later rows load them. For a command it takes only the rows needed.
#include "compiler/graph/evaluator.h"

namespace oikos::graph {

Scalars Evaluator::read_recursive(int value, NodeId row, NodeId turn) {
  const auto load = [&](std::size_t key, ir::Scalar type) {
    return op_.from_bits(graph_.load(ir::Scalar::Int, {climb_->columns.at(value), static_cast<int>(key)}, row, turn),
                         type);
  };
  const std::vector<Leaf> leaves = leaves_of(model_, model_.values[value].type);
  Nodes values;
  for (const Leaf& leaf : leaves) values.push_back(load(values.size(), leaf.scalar()));
  return with_fault({values, load(leaves.size(), ir::Scalar::Real)});
}

void Evaluator::define_recursion(int number) {
  const model::Recursion& recursion = model_.recursions[number];
  const int table = model_.values[recursion.link].entity;
  const rt::Descent descent{layout_.link_number(recursion.link), recursion.upward,
                            graph_.add_derived_column("descent", table, 2)};
  const NodeId count = graph_.ask(rt::Service::Trace, table,
                                  {graph_.integer(descent.bits()), live_ ? graph_.row(table) : graph_.integer(-1)});

  const int depth = ++depth_;
  NodeId turn = graph_.carried(depth, 0, ir::Scalar::Int);
  climb_ = {number, graph_.load(ir::Scalar::Int, {descent.column}, graph_.item(depth), turn), turn};
  std::vector<int> values = recursion.values;
  std::erase_if(values, [&](int value) { return model_.values[value].type.is(model::Kind::Array); });
  for (const int value : values) {
    climb_->columns[value] = graph_.add_derived_column(model_.values[value].name, table,
                                                       static_cast<int>(size(model_.values[value].type)) + 1);
  }
  for (const int value : values) {
    Scalars results = climb_->here[value] = work_out(value, climb_->row);
    results.push_back(op_.clean(op_.worst(results)));
    for (Keys keys{climb_->columns[value]}; const Scalar& result : results) {
      turn = graph_.make({.op = Op::Put,
                          .type = ir::Scalar::Int,
                          .operands = {climb_->row, op_.to_bits(result.value), turn},
                          .keys = keys});
      ++keys.first;
    }
  }
  --depth_;

  const NodeId zero = graph_.integer(0);
  const NodeId done = graph_.iterate({Walk::Numbers, 0, zero, count}, depth, graph_.boolean(true), {zero}, {turn})[0];
  for (const int value : values) computed_[value] = read_recursive(value, graph_.row(table), done);
  climb_.reset();
  forget_calls();
}

}  // namespace oikos::graph
