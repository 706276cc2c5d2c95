#include "compiler/graph/storing.h"

namespace oikos::graph {
namespace {

using enum ir::Arithmetic;

int outermost(const std::vector<Leaf>& leaves, int leaf) {
  return leaves[leaf].presence < 0 ? leaf : outermost(leaves, leaves[leaf].presence);
}

}  // namespace

void clear_absent(Operations& op, const std::vector<Leaf>& leaves, Scalars& scalars) {
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    if (leaves[i].presence < 0) continue;
    const Scalar present = op.clean(scalars[leaves[i].presence].value);
    scalars[i] = op.choose(present, scalars[i], op.clean(op.zero_like(scalars[i].value)));
  }
}

Scalars as_stored(Operations& op, const std::vector<Leaf>& leaves, Scalars scalars) {
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    if (leaves[i].kind == model::Kind::Row) scalars[i].value = op.graph.handle(leaves[i].index, scalars[i].value);
  }
  clear_absent(op, leaves, scalars);
  return scalars;
}

void keep_finite(Operations& op, const std::vector<Leaf>& leaves, Scalars& scalars, const Scalars& fallback,
                 Span span) {
  Nodes sound(leaves.size(), op.graph.boolean(true));
  for (int i = 0; i < std::ssize(leaves); ++i) {
    if (leaves[i].kind != model::Kind::Real) continue;
    NodeId& whole = sound[outermost(leaves, i)];
    whole = op(And, whole, op.finite(scalars[i].value));
  }
  for (int i = 0; i < std::ssize(leaves); ++i) {
    const NodeId keep = sound[outermost(leaves, i)];
    scalars[i] = {op.graph.select(keep, scalars[i].value, fallback[i].value),
                  op.worst(scalars[i].fault, op.fault_when(op(Not, keep), Cause::NotFinite, span))};
  }
}

}  // namespace oikos::graph
