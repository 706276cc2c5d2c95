// What is known of an int, so that `id % 100 + 1` needs no test of sign or overflow.
#pragma once

#include <optional>

#include "compiler/graph/graph.h"

namespace oikos::graph {

/// Of an Add, Subtract or Multiply; empty if it might overflow.
std::optional<Bounds> exact_bounds(ir::Arithmetic op, Bounds a, Bounds b);

Bounds bounds_of(const Graph& graph, const Node& node);

}  // namespace oikos::graph
