// A rule takes its rows in order, but what they link to lies anywhere, and an attempt soon branches on what it finds
// there. So that is fetched a few rows early.
#pragma once

#include "compiler/graph/graph.h"
#include "compiler/graph/procedure.h"

namespace oikos::graph {

/// `turn` is what the rule does for `row`.
void prefetch_linked(Graph& graph, int table, NodeId row, Statements& turn);

}  // namespace oikos::graph
