// Finds sums that are better done with a key in each lane than with a row in each. That pays when their terms look
// up a row of one of the world's bundles, as `budget * taste[stratum]` does: one load then does for all the keys.
#pragma once

#include "compiler/graph/graph.h"

namespace oikos::lower {

/// Splits Reduces or Carries over one source into packs: each is `width` of them, or else one.
std::vector<graph::Nodes> pack_sums(const graph::Graph& graph, const graph::Nodes& loops, int width);

/// Operand number `place` of each.
graph::Nodes operands_at(const graph::Graph& graph, const graph::Nodes& nodes, std::size_t place);
graph::Nodes terms_of(const graph::Graph& graph, const graph::Nodes& sums);

bool all_same(const graph::Nodes& nodes);
/// Whether they are reals that do not depend on the loop at `depth`.
bool all_invariant(const graph::Graph& graph, const graph::Nodes& nodes, int depth);

}  // namespace oikos::lower
