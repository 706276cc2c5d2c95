#include "runtime/core/world.h"

#include <algorithm>
#include <utility>

#include "runtime/core/given.h"
#include "runtime/core/lineage.h"

namespace oikos::rt {
namespace {

std::optional<Refusal> refuse_cells(std::vector<BadCell> cells) {
  if (cells.empty()) return std::nullopt;
  return Refusal{.cause = Refusal::Cause::BadCells, .table = cells.front().table, .cells = std::move(cells)};
}

}  // namespace

World::World(const Descriptor& model, const Settings& settings)
    : state_(model, settings.memory_limit),
      loaded_(settings.loaded),
      runner_(state_, settings.threads, settings.chunk_operations),
      settler_(state_, runner_),
      actor_(state_, runner_, faults_, [this](std::int64_t ticks) {
        primed_ = false;
        run_ticks(ticks);
      }) {
  state_.storage.integer(seed_cell) = settings.seed;
  state_.storage.integer(tick_cell) = settings.tick;
  state_.storage.integer(epoch_cell) = 1;
}

inline void World::run_step(const Step& step) {
  if (step.action == Action::Run) {
    runner_.run(step);
  } else if (step.action == Action::Swap) {
    state_.storage.swap(step.subject, step.other);
  } else if (step.action == Action::Group) {
    const Stopwatch stopwatch(state_.timings, state_.timings.regrouping);
    state_.links.group(step.subject).build();
  }
}

std::optional<Refusal> World::start(const Input& input) {
  // Start values are computed even where a save overrides them, and from a state that they were not written for.
  const std::vector<bool> deciding = deciding_values(model(), input);
  const FaultFilter counts = [&](const Guard& guard, std::int64_t) {
    return guard.value >= 0 ? deciding[guard.value] : !loaded_;
  };
  runner_.set_filter(&counts);
  for (std::int32_t table = 0; table < model().tables.count; ++table) {
    state_.storage.integer(model().tables[table].listing_cell) = find_input(input, table) == nullptr ? 1 : 0;
  }
  auto refusal = refuse_cells(GivenWriter(state_, input).write_table(world_table));
  for (const Step& step : model().start) {
    if (!refusal) refusal = start_step(step, input);
  }
  collect_faults();
  runner_.set_filter(nullptr);
  drop_caches();
  if (!refusal) {
    runner_.set_strict(!loaded_);
    run_phase(model().invariants);
    runner_.set_strict(false);
  }
  // An error leaves zeros behind, which may be all that a later refusal is about.
  if (faults_.first_error) return Refusal{};
  return refusal;
}

std::optional<Refusal> World::start_step(const Step& step, const Input& input) {
  switch (step.action) {
    case Action::Allocate:
      return allocate(step.subject, input);
    case Action::Index:
      return refuse_cells(state_.keys.index(step.subject));
    case Action::Resolve:
      return refuse_cells(GivenWriter(state_, input).write_link(step.subject));
    case Action::Cluster:
      return finish_start(input);
    default:
      run_step(step);
      return std::nullopt;
  }
}

std::optional<Refusal> World::allocate(std::int32_t table, const Input& input) {
  std::int64_t rows = 0;
  const TableInput* given = find_input(input, table);
  if (model().tables[table].width >= 0) {
    const GridSides grid = sides(table);
    if (!grid.sound()) return Refusal{Refusal::Cause::GridSides, table};
    rows = grid.width * grid.height;
    if (auto refusal = given != nullptr ? refuse_cells(misplaced_rows(grid, *given)) : std::nullopt) return refusal;
    if (given != nullptr && !fills(model(), grid, *given)) return Refusal{Refusal::Cause::GridRows, table, given->rows};
  } else if (given != nullptr) {
    rows = given->rows;
  } else if (const std::int32_t count = model().tables[table].rows_value; count >= 0) {
    rows = state_.storage.strip(model().values[count].parts[0].value).get(0).integer;
  }
  if (rows < 0 || rows > max_rows) return Refusal{Refusal::Cause::RowCount, table, rows};
  if (!state_.storage.allocate(table, rows)) return Refusal{Refusal::Cause::Memory, table, rows};
  state_.roster.start(table, given);
  return refuse_cells(GivenWriter(state_, input).write_table(table));
}

std::optional<Refusal> World::finish_start(const Input& input) {
  collect_faults();  // Their values are about to be freed, or left behind by their rows.
  if (faults_.first_error) return Refusal{};
  for (const auto& link : state_.links.all()) {
    const auto row = link->acyclic ? Lineage().find_loop(state_, *link) : std::nullopt;
    if (!row) continue;
    const std::int32_t table = link->column.table();
    return refuse_cells({{BadCell::Cause::Loop, table, model().links[link->index].value, 0,
                          given_row(state_.storage, find_input(input, table), *row)}});
  }
  for (std::int32_t column = 0; column < model().columns.count; ++column) {
    if (model().columns[column].lifetime == Lifetime::Start) state_.storage.release(column);
  }
  if (const auto table = state_.links.cluster()) return Refusal{Refusal::Cause::Memory, *table, rows(*table)};
  return std::nullopt;
}

void World::run(std::int64_t ticks) {
  faults_ = {};
  run_ticks(ticks);
}

void World::run_ticks(std::int64_t ticks) {
  if (ticks <= 0 || faults_.count > 0) return;
  settle();
  if (!std::exchange(primed_, true)) run_phase(model().prime);
  if (model().rules.count > 0 || model().invariants.count > 0) {
    for (; ticks > 0 && faults_.count == 0; --ticks) run_whole_tick();
    // A view should cost only what it reads.
    if (std::ranges::any_of(model().views, [](const View& view) { return view.kernel >= 0; })) {
      for (std::int32_t group = 0; group < model().groups.count; ++group) state_.links.group(group).prepare();
    }
    return;
  }

  // With nothing to do between flows, a tick of a small model takes only nanoseconds.
  const Phase phase = model().tick;
  const Faults& found = runner_.faults();
  Cell* cells = state_.storage.cells();
  while (ticks > 0 && found.count == 0) {
    const std::int64_t first = cells[tick_cell].integer;
    for (const Step& step : phase) step.action == Action::Repeat ? runner_.repeat(step, ticks) : run_step(step);
    ticks -= ++cells[tick_cell].integer - first;
  }
  collect_faults();
  drop_caches();
}

void World::run_whole_tick() {
  settle();
  for (const Step& step : model().tick) {
    if (step.action != Action::Group) {
      run_step(step);
      continue;
    }
    // The rules may not read it, or may change it before they do.
    state_.links.group(step.subject).forget();
    state_.settled = false;
  }
  collect_faults();
  drop_caches();
  run_phase(model().invariants);
  actor_.run_rules();
  ++state_.storage.integer(tick_cell);
  ++state_.storage.integer(epoch_cell);
}

void World::watch(const FaultFilter& wanted) {
  faults_ = {};
  settle();
  runner_.set_filter(&wanted);
  run_phase(model().watch);
  runner_.set_filter(nullptr);
}

std::optional<ScriptFailure> World::run_script(const Script& script) {
  faults_ = {};
  auto failure = actor_.run_script(script);
  primed_ = false;
  return failure;
}

Answer World::ask(const View& view, std::span<const Argument> arguments) {
  faults_ = {};
  return viewer_.ask(view, arguments);
}

void World::run_phase(Phase phase) {
  for (const Step& step : phase) run_step(step);
  collect_faults();
}

void World::drop_caches() {
  ++state_.storage.integer(epoch_cell);
  state_.links.forget_indexes();
}

void World::collect_faults() {
  if (runner_.faults().count > 0) faults_.append(state_, std::exchange(runner_.faults(), {}));
}

}  // namespace oikos::rt
