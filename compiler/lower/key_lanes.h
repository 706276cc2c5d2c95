// Sums that are better done with a key in each lane than with a row in each. That pays when their terms look up a row
// of one of the world's bundles, as `budget * taste[stratum]` does: one load then does for all the keys.
//
// What the keys share, here `budget` and `stratum`, is worked out for a vector of rows at a time and staged in memory.
// A second loop takes it from there row by row: a load fills every lane for less than a shuffle does.
#pragma once

#include "compiler/lower/accumulator.h"
#include "compiler/lower/columns.h"

namespace oikos::lower {

/// Splits Reduces or Carries over one source into packs: each is `width` of them, or else one.
std::vector<graph::Nodes> pack_sums(const graph::Graph& graph, const graph::Nodes& sums, int width);

graph::Nodes terms_of(const graph::Graph& graph, const graph::Nodes& sums);

class KeySums {
 public:
  static constexpr std::int64_t stage_rows = 256;

  /// `value` lowers a node in whichever frame is open.
  KeySums(const graph::Graph& graph, ir::Builder& builder, Columns& columns,
          std::function<ir::Value(graph::NodeId)> value)
      : graph_(graph), b_(builder), columns_(columns), value_(std::move(value)) {}

  void add(const graph::Nodes& pack);
  [[nodiscard]] bool empty() const { return packs_.empty(); }

  /// Stages the open frame's rows, from that place on.
  void stage(ir::Value place);
  /// Call it before each round of staging. It puts the accumulators in memory, to leave the registers free.
  void set_aside();
  /// Adds that many staged rows, but for the last few.
  void add_staged(ir::Value count);
  /// Adds those few, of the last round.
  std::map<graph::NodeId, ir::Value> totals(ir::Value count);

 private:
  struct Pack {
    graph::Nodes sums;
    Accumulator accumulator;
  };

  void find_shared(const graph::Nodes& terms);
  ir::Value stage_memory();
  ir::Value staged(graph::NodeId id, ir::Value place);
  ir::Value across(const graph::Nodes& terms, ir::Value place);
  void add_row(std::span<Pack> packs, ir::Value place, ir::Value counts);
  /// Calls `visit(its variable, its index in memory)`.
  void for_each_accumulator(std::span<Pack> packs, const std::function<void(ir::Value, ir::Value)>& visit);

  const graph::Graph& graph_;
  ir::Builder& b_;
  Columns& columns_;
  std::function<ir::Value(graph::NodeId)> value_;
  int depth_ = 0;
  std::vector<Pack> packs_;
  std::map<graph::NodeId, std::int64_t> shared_;  ///< Where the stage of each begins.
};

}  // namespace oikos::lower
