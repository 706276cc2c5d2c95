// What is known of an int, so that `id % 100 + 1` needs no test of sign or overflow.
#pragma once

#include <optional>

#include "compiler/graph/graph.h"

namespace oikos::graph {

struct Reach {
  Bounds bounds;  ///< If it saturates.
  bool exact;     ///< It cannot overflow.
};

/// Of an Add, Subtract or Multiply.
Reach reach_of(ir::Arithmetic op, Bounds a, Bounds b);

/// The result of a comparison, if these decide it.
std::optional<bool> compare(ir::Arithmetic op, Bounds a, Bounds b);

void narrow(Node& node, Bounds bounds);

/// From its operands.
Bounds bounds_of(const Graph& graph, const Node& node);

}  // namespace oikos::graph
