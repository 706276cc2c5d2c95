// What a tick need not work out, because it is known before the tick begins: values that only a script or a host can
// change, and sums over a table's state, which the tick before takes as it writes that state. The prime phase works
// out both kinds whenever the state has changed in some other way.
#pragma once

#include "compiler/schedule/needs.h"

namespace oikos::schedule {

struct CarriedSum {
  NodeId sum;
  NodeId carry;  ///< The effect that takes it for the next tick.
};

struct Foresight {
  Nodes primed{};  ///< The sums too.
  std::vector<CarriedSum> carried{};
};

Foresight foresee(graph::Graph& graph, NeedsCache& needs, const Nodes& effects);

}  // namespace oikos::schedule
