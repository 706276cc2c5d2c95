#include "runtime/core/roster.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace oikos::rt {

void Roster::start(std::int32_t table, const TableInput* input) {
  Rows& rows = tables_[table];
  rows.next_id = input != nullptr && input->next_id >= 0 ? input->next_id : storage_.rows(table);
  if (rows.next_id != storage_.rows(table)) std::ranges::copy(input->ids, spell_out_ids(table).as<std::int64_t>());
  settle(table);
}

bool Roster::is_ghost(std::int32_t table, std::int64_t slot) const {
  return slot >= slots(table) || std::ranges::binary_search(tables_[table].ghosts, slot);
}

std::int64_t Roster::find(std::int32_t table, std::int64_t id) const {
  const std::int64_t handle = find_any(table, id);
  return handle >= 0 && is_dead(table, handle) ? -1 : handle;
}

std::int64_t Roster::find_any(std::int32_t table, std::int64_t id) const {
  const Rows& rows = tables_[table];
  if (!rows.sparse) return id >= 0 && id < rows.next_id ? id : -1;
  if (id >= rows.settled_next_id && id < rows.next_id) {
    std::int64_t handle = rows.settled_rows + (id - rows.settled_next_id);
    for (const std::int64_t ghost : rows.ghosts) handle += ghost <= handle ? 1 : 0;
    return handle;
  }
  const std::int64_t* all = ids(table);
  const std::int64_t handle = std::lower_bound(all, all + rows.settled_rows, id) - all;
  if (handle < rows.settled_rows && all[handle] == id) return handle;
  const auto ghost = std::ranges::find(rows.ghosts, id, [&](std::int64_t slot) { return all[slot]; });
  return ghost != rows.ghosts.end() ? *ghost : -1;
}

std::int64_t Roster::add(std::int32_t table) {
  Rows& rows = tables_[table];
  if (rows.next_id == INT64_MAX || !storage_.reserve(table, slots(table) + 1)) return -1;
  const std::int64_t slot = clear_next_slot(table, Fate::Live);
  if (rows.sparse) ids(table)[slot] = rows.next_id;
  ++rows.next_id;
  count(table, slot, 1, 0);
  return slot;
}

std::int64_t Roster::add_ghost(std::int32_t table, std::int64_t id) {
  const std::int64_t slot = clear_next_slot(table, Fate::Dead);
  spell_out_ids(table).set(slot, {id});
  if (storage_.has_room(table, slot + 1)) {
    tables_[table].ghosts.push_back(slot);
    ++tables_[table].dead;
  }
  return slot;
}

void Roster::take_back(std::int32_t table) {
  Rows& rows = tables_[table];
  for (; !rows.ghosts.empty() && rows.ghosts.back() == slots(table) - 1; --rows.dead) rows.ghosts.pop_back();
  --rows.next_id;
  count(table, slots(table) - 1, -1, 0);
}

void Roster::kill(std::int32_t table, std::int64_t slot) {
  fates(table)[slot] = Fate::Dead;
  count(table, slot, -1, 1);
}

void Roster::revive(std::int32_t table, std::int64_t slot) {
  fates(table)[slot] = Fate::Live;
  count(table, slot, 1, -1);
}

void Roster::list_live(std::int32_t table) {
  auto* live = storage_.array<std::int32_t>(about(table).live);
  if (live == nullptr || std::exchange(tables_[table].listed, true)) return;
  const Fate* fate = fates(table);
  const std::int64_t end = slots(table);
  for (std::int32_t slot = 0; slot < end; ++slot) {
    *live = slot;
    live += fate[slot] == Fate::Live ? 1 : 0;
  }
}

std::int64_t Roster::ranked(std::int32_t table, std::int64_t rank) {
  if (rank < 0 || rank >= storage_.rows(table)) return 0;
  if (tables_[table].dead == 0) return rank;
  Ranks& ranks = tables_[table].ranks;
  if (!ranks.built()) ranks.build(slots(table), [&](std::int64_t slot) { return !is_dead(table, slot); });
  return ranks.slot_of(rank);
}

Strip Roster::spell_out_ids(std::int32_t table) {
  if (!std::exchange(tables_[table].sparse, true)) {
    std::iota(ids(table), ids(table) + slots(table), std::int64_t{0});
    storage_.integer(about(table).sparse_cell) = 1;
  }
  return storage_.strip({about(table).ids});
}

void Roster::settle(std::int32_t table) {
  Rows& rows = tables_[table];
  if (rows.dead > 0) {
    std::fill_n(fates(table), slots(table), Fate::Live);
    rows.listed = false;
  }
  rows.dead = 0;
  rows.ghosts.clear();
  rows.ranks.forget();
  rows.settled_rows = storage_.rows(table);
  rows.settled_next_id = rows.next_id;
}

std::int64_t Roster::clear_next_slot(std::int32_t table, Fate fate) {
  const std::int64_t slot = slots(table);
  for (const Location field : storage_.fields(table)) storage_.strip(field).set(slot, {});
  if (Fate* all = fates(table)) all[slot] = fate;
  return slot;
}

void Roster::count(std::int32_t table, std::int64_t slot, std::int32_t more_live, std::int64_t more_dead) {
  tables_[table].ranks.change(slot, more_live);
  storage_.set_rows(table, storage_.rows(table) + more_live);
  tables_[table].dead += more_dead;
  tables_[table].listed = false;
  ++storage_.integer(about(table).version_cell);
}

}  // namespace oikos::rt
