// What the language's scalar operations mean: their results, and when they fault.
#pragma once

#include <span>

#include "compiler/graph/graph.h"
#include "lang/model/model.h"

namespace oikos::graph {

/// A value, and the fault met on the way to it. A fault counts only if the value is used, so an `if` drops that of
/// the branch which it does not take.
struct Scalar {
  NodeId value;
  NodeId fault;
};

using Scalars = std::vector<Scalar>;

enum class Cause : std::uint8_t {
  DivisionByZero,
  Overflow,
  SqrtDomain,
  LogDomain,
  PowerDomain,
  NotFinite,
  NoAnswer,
  BadQuantile,
  BadWeight,
  BadAmount,
  BadWant,
  NoWeights,
  AmountsDiffer,
  LengthsDiffer,
  BadDraw,
  Absent,
  Removed,
  NoRoom,
  Loop,
};

class Operations {
 public:
  explicit Operations(Graph& graph) : graph(graph), no_fault(graph.real(0)) {}

  /// Faults are ranked afresh within each named value.
  void restart_faults() { rank_ = 0; }
  NodeId fault_when(NodeId condition, int site);
  NodeId fault_when(NodeId condition, Cause cause, Span span);
  /// Whichever came first.
  NodeId worst(NodeId a, NodeId b);
  NodeId worst(std::span<const Scalar> scalars);
  NodeId only_if(NodeId condition, NodeId fault) { return graph.select(condition, fault, no_fault); }

  Scalar clean(NodeId value) { return {value, no_fault}; }
  Scalar choose(Scalar condition, Scalar then, Scalar otherwise);
  Scalar both(Scalar a, Scalar b) { return choose(a, b, clean(graph.boolean(false))); }
  NodeId zero_like(NodeId value) { return graph.constant(graph[value].type, 0); }
  NodeId finite(NodeId value);
  /// Any scalar as an int, and back.
  NodeId to_bits(NodeId value);
  NodeId from_bits(NodeId bits, ir::Scalar type);

  /// Anything but a draw, an aggregate or Equal.
  Scalar apply(model::Builtin builtin, std::span<const Scalar> operands, Span span);
  Scalar draw(model::Builtin builtin, NodeId key, std::span<const Scalar> operands, Span span);
  NodeId curve(const model::Curve& curve, NodeId x);
  /// `value`, or where `overflows` the greatest or least int.
  Scalar saturate(NodeId value, NodeId overflows, NodeId negative, Span span);

  template <class... Operands>
  NodeId operator()(ir::Arithmetic op, Operands... operands) {
    return graph.compute(op, {operands...});
  }

  Graph& graph;
  const NodeId no_fault;

 private:
  Scalar zero_when(NodeId wrong, NodeId value, Cause cause, Span span);
  Scalar checked(ir::Arithmetic which, NodeId a, NodeId b, Span span);
  Scalar of_ints(model::Builtin builtin, NodeId a, NodeId b, Span span);
  Scalar divide_ints(bool remainder, NodeId a, NodeId b, Span span);
  Scalar of_reals(model::Builtin builtin, NodeId a, NodeId b, Span span);
  Scalar power(NodeId base, NodeId exponent, Span span);
  NodeId extreme(ir::Arithmetic which, NodeId a, NodeId b);
  Scalar to_int(NodeId whole, Span span);

  std::int64_t rank_ = 0;
};

}  // namespace oikos::graph
