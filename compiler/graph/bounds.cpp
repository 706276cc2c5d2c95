#include "compiler/graph/bounds.h"

#include <algorithm>

namespace oikos::graph {
namespace {

using enum ir::Arithmetic;

constexpr Bounds handles{0, std::numeric_limits<std::int32_t>::max()};
/// Ticks and ids grow by one at a time, so no run comes near this.
constexpr Bounds counters{0, std::int64_t{1} << 61};

Bounds of_arithmetic(ir::Arithmetic op, Bounds a, Bounds b) {
  const bool plain_division = a.low >= 0 && b.low > 0;
  switch (op) {
    case Add:
    case Subtract:
    case Multiply:
      return exact_bounds(op, a, b).value_or(Bounds{});
    case Min:
      return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Max:
      return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Select:
      return {std::min(a.low, b.low), std::max(a.high, b.high)};
    case Quotient:
      return plain_division ? Bounds{0, a.high / b.low} : Bounds{};
    case Remainder:
      return plain_division ? Bounds{0, std::min(a.high, b.high - 1)} : Bounds{};
    default:
      return {};
  }
}

}  // namespace

std::optional<Bounds> exact_bounds(ir::Arithmetic op, Bounds a, Bounds b) {
  std::optional<Bounds> bounds;
  for (const std::int64_t x : {a.low, a.high}) {
    for (const std::int64_t y : {b.low, b.high}) {
      std::int64_t corner = 0;
      const bool overflows = op == Add        ? __builtin_add_overflow(x, y, &corner)
                             : op == Subtract ? __builtin_sub_overflow(x, y, &corner)
                                              : __builtin_mul_overflow(x, y, &corner);
      if (overflows) return std::nullopt;
      bounds = bounds ? Bounds{std::min(bounds->low, corner), std::max(bounds->high, corner)} : Bounds{corner, corner};
    }
  }
  return bounds;
}

Bounds bounds_of(const Graph& graph, const Node& node) {
  if (node.type != ir::Scalar::Int) return {};
  switch (node.op) {
    case Op::Constant:
      return {node.immediate, node.immediate};
    case Op::Local:
      return node.bounds;
    case Op::Id:
      return counters;
    case Op::Cell:
      return node.immediate == rt::tick_cell ? counters : node.subject != rt::world_table ? handles : Bounds{};
    case Op::Load:
      return graph.schema.columns[node.keys.column].element == rt::Element::U8 ? Bounds{0, 255} : Bounds{};
    case Op::Compute:
      if (node.operands.size() < 2) return {};
      return of_arithmetic(node.arithmetic, graph[node.operands.end()[-2]].bounds, graph[node.operands.back()].bounds);
    default:
      return {};
  }
}

}  // namespace oikos::graph
