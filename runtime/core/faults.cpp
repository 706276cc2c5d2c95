#include "runtime/core/faults.h"

#include "runtime/core/state.h"

namespace oikos::rt {
namespace {

std::int32_t table_of(const State& state, std::int32_t guard) {
  return guard >= 0 ? state.model.guards[guard].table : world_table;
}

}  // namespace

Fault fault_at(const State& state, std::int64_t guard, std::int64_t site, std::int64_t slot) {
  Fault fault{static_cast<std::int32_t>(guard), static_cast<std::int32_t>(site)};
  fault.row = state.storage.handle_by_slot(table_of(state, fault.guard))(slot);
  fault.tick = state.storage.cells()[tick_cell].integer;
  return fault;
}

void describe(const State& state, Fault& fault) {
  fault.row_name = state.keys.name_of(table_of(state, fault.guard), fault.row);
  for (const MessagePiece& piece : state.model.sites[fault.site].message) {
    if (piece.value < 0) continue;
    const Value& value = state.model.values[piece.value];
    for (const Part& part : value.parts) {
      Shown shown{state.storage.reader(part)[value.table == world_table ? 0 : fault.row]};
      if (shown.cell && part.kind == Kind::Row) shown.row_name = state.keys.name_of(part.target, shown.cell->integer);
      fault.shown.push_back(std::move(shown));
    }
  }
}

void Faults::append(const State& state, const Faults& later) {
  count += later.count;
  if (!first && later.first) describe(state, first.emplace(*later.first));
  if (!first_error && later.first_error) describe(state, first_error.emplace(*later.first_error));
}

}  // namespace oikos::rt
