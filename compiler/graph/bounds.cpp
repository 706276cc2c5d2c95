#include "compiler/graph/bounds.h"

#include <algorithm>

namespace oikos::graph {
namespace {

using enum ir::Arithmetic;

__extension__ using Wide = __int128;

constexpr Bounds handles{0, std::numeric_limits<std::int32_t>::max()};
/// Ticks and ids grow by one at a time, so no run comes near this.
constexpr Bounds counters{0, std::int64_t{1} << 61};

Bounds either(Bounds a, Bounds b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

Bounds of_arithmetic(ir::Arithmetic op, Bounds a, Bounds b) {
  const bool plain_division = a.low >= 0 && b.low >= 0;
  b.low = op == Quotient ? std::max<std::int64_t>(b.low, 1) : b.low;
  switch (op) {
    case Add:
    case Subtract:
    case Multiply: {
      const Reach reach = reach_of(op, a, b);
      return reach.exact ? reach.bounds : Bounds{};
    }
    case Min:
      return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Max:
      return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Select:
      return either(a, b);
    case Quotient:
      return plain_division ? Bounds{0, a.high / b.low} : Bounds{};
    case Remainder:
      return plain_division ? Bounds{0, std::min(a.high, std::max<std::int64_t>(b.high - 1, 0))} : Bounds{};
    case And:
      return b.low >= 0 ? Bounds{0, b.high} : Bounds{};
    case ShiftRightSigned:
      return b.low == b.high ? Bounds{a.low >> b.low, a.high >> b.low} : Bounds{};
    default:
      return {};
  }
}

}  // namespace

Reach reach_of(ir::Arithmetic op, Bounds a, Bounds b) {
  Reach reach{{Bounds{}.high, Bounds{}.low}, true};
  for (const Wide x : {a.low, a.high}) {
    for (const Wide y : {b.low, b.high}) {
      const Wide exact = op == Add ? x + y : op == Subtract ? x - y : x * y;
      const auto corner = static_cast<std::int64_t>(std::clamp<Wide>(exact, Bounds{}.low, Bounds{}.high));
      reach = {either(reach.bounds, {corner, corner}), reach.exact && corner == exact};
    }
  }
  return reach;
}

std::optional<bool> compare(ir::Arithmetic op, Bounds a, Bounds b) {
  if (op == Equal || op == NotEqual) {
    return a.high < b.low || b.high < a.low ? std::optional(op == NotEqual) : std::nullopt;
  }
  if (op != Less && op != LessEqual) return std::nullopt;
  if (op == Less ? a.high < b.low : a.high <= b.low) return true;
  if (op == Less ? a.low >= b.high : a.low > b.high) return false;
  return std::nullopt;
}

// A lane that holds no row, or that a branch has skipped, may hold 0 in place of any value but a constant.
void narrow(Node& node, Bounds bounds) {
  node.bounds = {std::max(node.bounds.low, bounds.low), std::min(node.bounds.high, bounds.high)};
  if (node.op != Op::Constant) node.bounds = either(node.bounds, {0, 0});
}

Bounds bounds_of(const Graph& graph, const Node& node) {
  if (node.type != ir::Scalar::Int) return {};
  switch (node.op) {
    case Op::Constant:
      return {node.immediate, node.immediate};

    case Op::Id:
      return counters;
    case Op::Cell:
      return node.immediate == rt::tick_cell ? counters : node.subject != rt::world_table ? handles : Bounds{};
    case Op::Load:
      return graph.schema.columns[node.keys.column].element == rt::Element::U8 ? Bounds{0, 255} : Bounds{};
    case Op::At:
      return node.immediate == 0 ? graph[node.operands[0]].bounds : Bounds{};
    case Op::Pack: {
      Bounds bounds{0, 0};
      for (const NodeId id : node.operands) bounds = either(bounds, graph[id].bounds);
      return bounds;
    }
    case Op::Reduce: {
      const Bounds identity = graph[node.identity()].bounds;
      const Bounds term = graph[node.operands.back()].bounds;
      if (node.arithmetic != Add) return either(identity, term);
      return of_arithmetic(Multiply, term, {0, rt::max_rows});
    }
    case Op::Compute:
      if (node.operands.size() < 2) return {};
      return of_arithmetic(node.arithmetic, graph[node.operands.end()[-2]].bounds, graph[node.operands.back()].bounds);
    default:
      return {};
  }
}

}  // namespace oikos::graph
