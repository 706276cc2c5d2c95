#include "runtime/core/settler.h"

#include <algorithm>
#include <cstring>

namespace oikos::rt {
namespace {

constexpr std::size_t look_ahead = 4096;
/// Where fewer rows than this lie between the dead, it is quicker to move them one at a time.
constexpr std::int64_t short_stretch = 48;

template <std::size_t Size>
void gather(std::byte* data, std::span<const std::int32_t> live) {
  for (std::size_t to = 0; to < live.size(); ++to) std::memmove(data + to * Size, data + live[to] * Size, Size);
}

void gather(Strip strip, std::span<const std::int32_t> live) {
  const std::size_t size = size_of(strip.element);
  size == 1 ? gather<1>(strip.data, live) : size == 4 ? gather<4>(strip.data, live) : gather<8>(strip.data, live);
}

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
  const std::int64_t rows = state_.storage.rows(table);
  const bool scattered = state_.roster.dead_rows(table) * short_stretch > rows;
  const bool named = !state_.links.to(table).empty() || state_.model.tables[table].key.count > 0;
  if (scattered || named) state_.roster.list_live(table);
  const std::span<const std::int32_t> live(state_.storage.array<std::int32_t>(state_.model.tables[table].live), rows);
  if (!scattered) find_stretches(table);
  if (named) renumber(table, live);
  const Strip ids = state_.roster.spell_out_ids(table);
  const std::span<const Location> fields = state_.storage.fields(table);
  runner_.share(std::ssize(fields) + 1, rows, [&](std::int32_t job) {
    const Strip strip = job < std::ssize(fields) ? state_.storage.strip(fields[job]) : ids;
    scattered ? gather(strip, live) : move_stretches(strip);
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

void Settler::renumber(std::int32_t table, std::span<const std::int32_t> live) {
  // Nothing live points at a dead row, so any handle will do for one.
  new_handles_.assign(state_.roster.slots(table), 0);
  for (std::int32_t handle = 0; const std::int32_t old : live) new_handles_[old] = handle++;
  for (const LinkEnds* link : state_.links.to(table)) {
    link->column.renumber(state_.roster.slots(link->column.table()), new_handles_);
  }
  state_.keys.renumber(table, new_handles_.data());
}

}  // namespace oikos::rt
