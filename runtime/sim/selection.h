// What a report shows: the world's outs, or what --watch names.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/core/world.h"
#include "runtime/sim/watch_path.h"

namespace oikos::sim {

/// A path, and the parts of the value that it names.
struct Watched {
  WatchPath path;
  std::int32_t value;
  std::vector<std::int32_t> parts;
};

/// The world's outs if there are no paths. Throws Failure for a path that names no value that can be read.
std::vector<Watched> find_watched(const rt::Descriptor& model, std::span<const std::string> paths);

/// The columns of a report, after `tick`, and their cells in one tick.
class Selection {
 public:
  /// `world` has just started. Throws Failure for a row that it does not have, and that cannot be born.
  Selection(const rt::World& world, std::vector<Watched> watched);

  [[nodiscard]] const rt::World& world() const { return world_; }
  [[nodiscard]] std::size_t size() const { return columns_.size(); }
  [[nodiscard]] std::string name(std::size_t column) const;
  [[nodiscard]] const rt::Part& part(std::size_t column) const { return *columns_[column].part; }

  /// An empty cell stands for none, or for a row that is not there.
  [[nodiscard]] std::span<const std::optional<rt::Cell>> cells() const { return cells_; }

  /// Finds the rows for the coming tick. The world is settled.
  void find_rows();

  /// Updates the cells of the values from that source.
  void record(rt::Source source);

  [[nodiscard]] bool needs_watch_phase() const { return needs_watch_phase_; }

  /// Whether a fault of the watch phase is in a selected cell, or in a value that one reads.
  [[nodiscard]] bool affected_by(const rt::Guard& guard, std::int64_t row) const;

 private:
  /// `[*]` follows the ids that it found at the start. Any other path follows its name.
  struct Row {
    std::int32_t watched;
    std::int32_t handle;  ///< -1 while it is not there.
    std::int64_t id;
    std::string name;
  };

  struct Column {
    const rt::Part* part;
    std::int32_t row;  ///< In `rows_`.
    rt::Source source;
  };

  /// The rows of one value in which a fault matters.
  struct Concern {
    bool all_rows = false;
    std::vector<std::int32_t> rows;  ///< In `rows_`.
  };

  void add_row(Row row);
  void add_uses(std::int32_t value);

  const rt::World& world_;
  std::vector<Watched> watched_;
  std::vector<Row> rows_;
  std::vector<Column> columns_;
  std::vector<std::optional<rt::Cell>> cells_;
  std::vector<Concern> concerns_;  ///< By value.
  bool needs_watch_phase_ = false;
};

}  // namespace oikos::sim
