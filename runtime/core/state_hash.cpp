#include "runtime/core/state_hash.h"

#include <bit>

#include "runtime/core/hasher.h"

namespace oikos::rt {
namespace {

template <class Visit>
void each_live_row(const World& world, std::int32_t table, Visit visit) {
  const Roster& roster = world.roster();
  for (std::int64_t handle = 0; handle < roster.slots(table); ++handle) {
    if (!roster.is_dead(table, handle)) visit(handle);
  }
}

void add_cell(Hasher& hasher, const World& world, const Part& part, Cell cell) {
  if (part.kind == Kind::Text) {
    hasher.add(world.text(cell.integer));
  } else if (part.kind == Kind::Enum) {
    hasher.add(world.model().enums[part.target].keys[static_cast<std::int32_t>(cell.integer)]);
  } else if (part.kind == Kind::Row) {
    hasher.add(world.id(part.target, cell.integer));
  } else if (part.kind == Kind::Bool) {
    hasher.add(cell.integer != 0 ? 1U : 0U);
  } else {
    hasher.add(std::bit_cast<std::uint64_t>(cell));
  }
}

std::uint64_t hash_part(const World& world, const Value& value, const Part& part) {
  Hasher hasher;
  if (value.table != world_table) hasher.add(world.model().tables[value.table].name);
  hasher.add(value.name).add(part.suffix).add(part.turn);
  const PartReader reader = world.reader(part);
  each_live_row(world, value.table, [&](std::int64_t handle) {
    const std::optional<Cell> cell = reader[handle];
    if (reader.present) hasher.add(cell ? 1U : 0U);
    if (cell) add_cell(hasher, world, part, *cell);
  });
  return hasher.value();
}

std::uint64_t hash_ids(const World& world, std::int32_t table) {
  Hasher hasher;
  hasher.add(world.model().tables[table].name).add(world.next_id(table));
  each_live_row(world, table, [&](std::int64_t handle) { hasher.add(world.id(table, handle)); });
  return hasher.value();
}

}  // namespace

std::uint64_t state_hash(const World& world) {
  const Descriptor& model = world.model();
  std::uint64_t sum = 0;
  for (std::int32_t table = world_table + 1; table < model.tables.count; ++table) {
    if (model.tables[table].blocks_of < 0) sum += hash_ids(world, table);
  }
  for (const Value& value : model.values) {
    if (value.source != Source::State) continue;
    for (const Part& part : value.parts) sum += hash_part(world, value, part);
  }
  return Hasher().add(world.tick()).add(world.seed()).add(sum).value();
}

}  // namespace oikos::rt
