#include "runtime/core/settler.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace oikos::rt {
namespace {

constexpr std::size_t look_ahead = 4096;

}  // namespace

void Settler::settle() {
  for (std::int32_t table = 0; table < state_.model.tables.count; ++table) {
    const Stopwatch stopwatch(state_.timings, state_.timings.settling);
    moved_[table] = state_.roster.dead_rows(table) > 0;
    if (moved_[table]) compact(table);
    state_.roster.settle(table);
  }
  for (const auto& link : state_.links.all()) {
    const Stopwatch stopwatch(state_.timings, state_.timings.regrouping);
    link->members.settle(moved_[link->column.table()] || moved_[link->column.parent()]);
  }
  ++state_.storage.integer(epoch_cell);
  state_.settled = true;
}

void Settler::compact(std::int32_t table) {
  find_stretches(table);
  renumber(table);
  const Strip ids = state_.roster.spell_out_ids(table);
  const std::span<const Location> fields = state_.storage.fields(table);
  runner_.share(std::ssize(fields) + 1, state_.storage.rows(table), [&](std::int32_t job) {
    move_stretches(job < std::ssize(fields) ? state_.storage.strip(fields[job]) : ids);
  });
}

void Settler::find_stretches(std::int32_t table) {
  const Fate* fates = state_.roster.fates(table);
  const auto slots = static_cast<std::int32_t>(state_.roster.slots(table));
  stretches_.clear();
  for (std::int32_t from = 0, to = 0; from < slots;) {
    const void* dead = std::memchr(fates + from, static_cast<int>(Fate::Dead), slots - from);
    const std::int32_t end = dead != nullptr ? static_cast<const Fate*>(dead) - fates : slots;
    if (end > from) stretches_.push_back({from, to, end - from});
    to += end - from;
    from = end + 1;
  }
}

void Settler::move_stretches(Strip strip) const {
  const std::size_t size = size_of(strip.element);
  for (const auto [from, to, count] : stretches_) {
    if (from == to) continue;
    const std::byte* source = strip.data + from * size;
    // The processor loses track of a stream that comes in short pieces.
    const std::size_t bytes = count * size;
    for (std::size_t at = 0; at < std::min(bytes, look_ahead); at += cache_line) prefetch(source, look_ahead + at);
    std::memmove(strip.data + to * size, source, bytes);
  }
}

void Settler::renumber(std::int32_t table) {
  if (state_.links.to(table).empty() && state_.model.tables[table].key.count == 0) return;
  // Nothing live points at a dead row, so any handle will do for one.
  new_handles_.assign(state_.roster.slots(table), 0);
  for (const auto [from, to, count] : stretches_) {
    std::iota(new_handles_.begin() + from, new_handles_.begin() + from + count, to);
  }
  for (const LinkEnds* link : state_.links.to(table)) {
    link->column.renumber(state_.roster.slots(link->column.table()), new_handles_);
  }
  state_.keys.renumber(table, new_handles_.data());
}

}  // namespace oikos::rt
