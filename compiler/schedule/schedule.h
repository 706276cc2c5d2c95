// Cuts a phase into kernels, and says what they must store for each other.
#pragma once

#include "compiler/schedule/caches.h"
#include "compiler/schedule/needs.h"

namespace oikos::schedule {

enum class When : std::uint8_t { Start, Prime, Tick, Invariants, Watch, Act, Script };

std::string_view name(When when);

struct Kernel {
  int table;
  int over;      ///< The table whose rows its range counts: its own, or that of the sums that it carries.
  bool reduces;  ///< It takes one row at a time, and its loops have the lanes.
  bool reads_home = false;
  std::set<int> summed{};  ///< As in Needs.
  Nodes outputs{};         ///< Its effects, and the nodes that it keeps. It works out whatever these need.
  std::vector<rt::Cost> costs{};
};

/// A node that one kernel stores for later ones.
struct Kept {
  int kernel;  ///< -1 if it is known before the phase begins.
  graph::Keys keys;
};

struct Plan {
  When when;
  std::vector<Kernel> kernels{};  ///< One with no outputs is not run.
  std::vector<rt::Step> steps{};
  std::unordered_map<NodeId, Kept> kept{};
  std::map<int, int> second_buffers{};  ///< Of the columns that cannot be updated in place.
};

struct Schedule {
  Plan start, prime, tick, invariants, watch;
  Caches caches;
};

/// Adds the columns that it needs to the program's schema.
Schedule make_schedule(graph::Program& program);

std::string print(const graph::Graph& graph, const Schedule& schedule);

}  // namespace oikos::schedule
