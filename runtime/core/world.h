// One running instance of a model.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/core/actor.h"
#include "runtime/core/descriptor.h"
#include "runtime/core/faults.h"
#include "runtime/core/grid.h"
#include "runtime/core/input.h"
#include "runtime/core/runner.h"
#include "runtime/core/settler.h"
#include "runtime/core/state.h"
#include "runtime/core/viewer.h"

namespace oikos::rt {

/// Only the first three change any result.
struct Settings {
  std::int64_t seed = 0;
  std::int64_t tick = 0;     ///< The number of the first tick.
  bool loaded = false;       ///< The input comes from a save.
  std::int32_t threads = 1;  ///< At least 1.
  /// The least work that is worth handing to another thread.
  std::int64_t chunk_operations = 150'000;
  /// The bytes that the tables' state, groups and second buffers may take up.
  std::uint64_t memory_limit = std::numeric_limits<std::uint64_t>::max();
};

/// Why a world did not start.
struct Refusal {
  enum class Cause : std::uint8_t {
    Error,      ///< See Faults::first_error.
    BadCells,   ///< In `cells`, which all belong to `table`.
    RowCount,   ///< `rows` is negative or more than max_rows.
    Memory,     ///< There is no room for `rows` rows.
    GridSides,  ///< A side is less than 1, or there would be more than max_rows cells.
    GridRows,   ///< It is given `rows` rows, which leave out a cell that needs a value, or are not those of its cells.
  };

  Cause cause = Cause::Error;
  std::int32_t table = world_table;
  std::int64_t rows = 0;
  std::vector<BadCell> cells{};
};

class World {
 public:
  /// `model` must outlive the world.
  explicit World(const Descriptor& model, const Settings& settings = {});
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  /// Call it once, first. A refused world cannot run, and can be asked only for its faults and for names.
  [[nodiscard]] std::optional<Refusal> start(const Input& input = {});

  /// Runs `ticks` ticks, or up to the end of the first that has a fault. The world is left as the last tick's rules
  /// left it, so that handles still mean what they did in its flow.
  void run(std::int64_t ticks);

  /// Settles the world, and computes what the Source::Watch values will be in the next tick. It changes no state.
  void watch(const FaultFilter& wanted);

  /// Runs a test, or one script of a scenario. Faults that fail no step, or that end a `run`, are only in `faults`.
  [[nodiscard]] std::optional<ScriptFailure> run_script(const Script& script);

  /// Changes no state, and does not settle the world. Arguments left off the end take their defaults. Once its buffers
  /// have grown, it allocates only to describe a fault.
  [[nodiscard]] Answer ask(const View& view, std::span<const Argument> arguments);

  /// The faults of the latest of those five calls.
  [[nodiscard]] const Faults& faults() const { return faults_; }

  /// Drops the rows that were removed, so that handles count each table's rows from 0 in order of id. It changes no
  /// state, but ends what Source::Flow and Source::Watch values hold. Call it before reading a whole table.
  void settle() {
    if (!state_.settled) settler_.settle();
  }

  /// `observer` is told of what commands do from now on, and must last as long as the world runs.
  void observe(Observer& observer, Interests interests) { actor_.observe(&observer, interests); }

  /// Once they are switched on, all that runs adds to them.
  [[nodiscard]] Timings& timings() { return state_.timings; }

  /// The number of the next tick.
  [[nodiscard]] std::int64_t tick() const { return state_.storage.cells()[tick_cell].integer; }
  [[nodiscard]] std::int64_t seed() const { return state_.storage.cells()[seed_cell].integer; }
  [[nodiscard]] const Descriptor& model() const { return state_.model; }
  /// The live rows.
  [[nodiscard]] std::int64_t rows(std::int32_t table) const { return state_.storage.rows(table); }
  [[nodiscard]] std::int64_t id(std::int32_t table, std::int64_t handle) const { return roster().id(table, handle); }
  /// The id of the next row to be born.
  [[nodiscard]] std::int64_t next_id(std::int32_t table) const { return roster().next_id(table); }
  [[nodiscard]] GridSides sides(std::int32_t grid) const { return sides_of(state_.storage, grid); }
  /// It reads by handle, and the cell of a Kind::Row is a handle too.
  [[nodiscard]] PartReader reader(const Part& part) const { return state_.storage.reader(part); }
  [[nodiscard]] std::string_view text(std::int64_t index) const { return state_.texts[index]; }
  [[nodiscard]] Speller speller() const { return Speller(state_); }
  [[nodiscard]] const Keys& keys() const { return state_.keys; }
  [[nodiscard]] const Roster& roster() const { return state_.roster; }
  [[nodiscard]] std::int32_t threads_started() const { return runner_.threads_started(); }

 private:
  std::optional<Refusal> start_step(const Step& step, const Input& input);
  std::optional<Refusal> allocate(std::int32_t table, const Input& input);
  std::optional<Refusal> finish_start(const Input& input);
  void run_step(const Step& step);
  void run_phase(Phase phase);
  void run_ticks(std::int64_t ticks);
  void run_whole_tick();
  /// Ends all that was worked out from the state, which has changed other than by a command.
  void drop_caches();
  /// Moves the runner's faults to `faults_`, with the values that their messages show.
  void collect_faults();

  State state_;
  bool loaded_;
  bool primed_ = false;
  Faults faults_;
  Runner runner_;
  Settler settler_;
  Actor actor_;
  Viewer viewer_{state_, actor_};
};

}  // namespace oikos::rt
