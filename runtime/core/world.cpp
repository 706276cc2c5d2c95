#include "runtime/core/world.h"

#include <utility>

#include "runtime/core/given.h"
#include "runtime/core/groups.h"

namespace oikos::rt {
namespace {

std::optional<Refusal> refuse_cells(std::vector<BadCell> cells) {
  if (cells.empty()) return std::nullopt;
  return Refusal{.cause = Refusal::Cause::BadCells, .table = cells.front().table, .cells = std::move(cells)};
}

void read_shown_values(const Storage& storage, Fault& fault) {
  for (const MessagePiece& piece : storage.model().sites[fault.site].message) {
    if (piece.value < 0) continue;
    const Value& value = storage.model().values[piece.value];
    const std::int64_t row = value.table == world_table ? 0 : fault.row;
    for (const Part& part : value.parts) fault.shown.push_back(storage.reader(part)[row]);
  }
}

}  // namespace

World::World(const Descriptor& model, const Settings& settings)
    : storage_(model, settings.memory_limit),
      texts_(model.texts),
      keys_(storage_, texts_),
      runner_(storage_, keys_, settings.threads, settings.chunk_operations) {
  storage_.cells()[seed_cell].integer = settings.seed;
}

inline void World::run_step(const Step& step) {
  if (step.action == Action::Run) {
    runner_.run(step);
  } else if (step.action == Action::Swap) {
    storage_.swap(step.subject, step.other);
  } else if (step.action == Action::Group) {
    build_group(storage_, step.subject);
  }
}

std::optional<Refusal> World::start(const Input& input) {
  auto refusal = refuse_cells(GivenWriter(storage_, texts_, keys_, input).write_table(world_table));
  for (const Step& step : model().start) {
    if (!refusal) refusal = start_step(step, input);
  }
  collect_faults();
  // An error leaves zeros behind, which may be all that a later refusal is about.
  if (faults_.first_error) return Refusal{};
  return refusal;
}

std::optional<Refusal> World::start_step(const Step& step, const Input& input) {
  switch (step.action) {
    case Action::Allocate:
      return allocate(step.subject, input);
    case Action::Index:
      return refuse_cells(keys_.index(step.subject));
    case Action::Resolve:
      return refuse_cells(GivenWriter(storage_, texts_, keys_, input).write_link(step.subject));
    case Action::Cluster:
      return finish_start();
    default:
      run_step(step);
      return std::nullopt;
  }
}

std::optional<Refusal> World::allocate(std::int32_t table, const Input& input) {
  std::int64_t rows = 0;
  if (const TableInput* given = find_input(input, table)) {
    rows = given->rows;
  } else if (const std::int32_t count = model().tables[table].rows_value; count >= 0) {
    rows = storage_.strip(model().values[count].parts[0].value).get(0).integer;
  }
  if (rows < 0 || rows > max_rows) return Refusal{Refusal::Cause::RowCount, table, rows};
  if (!storage_.allocate(table, rows)) return Refusal{Refusal::Cause::Memory, table, rows};
  return refuse_cells(GivenWriter(storage_, texts_, keys_, input).write_table(table));
}

std::optional<Refusal> World::finish_start() {
  collect_faults();  // Their values are about to be freed, or left behind by their rows.
  if (faults_.first_error) return Refusal{};
  for (std::int32_t column = 0; column < model().columns.count; ++column) {
    if (model().columns[column].lifetime == Lifetime::Start) storage_.release(column);
  }
  for (const Table& table : model().tables) {
    if (table.home >= 0) storage_.release(model().groups[table.home].order);
  }
  if (const auto table = cluster(storage_)) return Refusal{Refusal::Cause::Memory, *table, rows(*table)};
  return std::nullopt;
}

void World::run(std::int64_t ticks) {
  faults_ = {};
  const Phase phase = model().tick;
  const Faults& found = runner_.faults();
  Cell* cells = storage_.cells();
  for (; ticks > 0 && found.count == 0; --ticks) {
    for (const Step& step : phase) run_step(step);
    ++cells[tick_cell].integer;
  }
  collect_faults();
}

void World::watch(const FaultFilter& wanted) {
  runner_.set_filter(&wanted);
  run_phase(model().watch);
  runner_.set_filter(nullptr);
}

void World::expect(const TestStep& step) { run_phase(step.expect); }

void World::run_phase(Phase phase) {
  faults_ = {};
  for (const Step& step : phase) run_step(step);
  collect_faults();
}

void World::collect_faults() {
  if (runner_.faults().count == 0) return;
  Faults found = std::exchange(runner_.faults(), {});
  read_shown_values(storage_, *found.first);
  if (found.first_error) read_shown_values(storage_, *found.first_error);
  faults_.merge(found);
}

}  // namespace oikos::rt
