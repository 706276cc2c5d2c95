#include "runtime/core/lineage.h"

#include <algorithm>
#include <span>
#include <utility>

namespace oikos::rt {
namespace {

using Slots = std::span<const std::int32_t>;

/// Takes a slot to that of its link's target, or to -1.
auto step_up(const State& state, const LinkEnds& link) {
  const PartReader reader = state.storage.reader(link.column.part());
  return [targets = reader.value.as<std::int32_t>(), present = reader.present->as<std::uint8_t>(),
          slot_of = reader.slot_of](std::int64_t slot) { return present[slot] != 0 ? slot_of(targets[slot]) : -1; };
}

}  // namespace

bool closes_loop(const State& state, LinkEnds& link, std::int64_t slot, std::int64_t target) {
  if (target < 0 || target == link.column.get(slot)) return false;
  const auto above = step_up(state, link);
  std::int64_t row = state.storage.slot_by_handle(link.column.table())(target);
  // A row with nobody below it needs no climb, so a chain can grow at its foot in linear time.
  if (link.members.count(slot) > 0) {
    while (row >= 0 && row != slot) row = above(row);
  }
  return row == slot;
}

template <class Above, class Mend, class Done>
void Lineage::climb(std::int64_t rows, const Above& above, const Mend& mend, const Done& done) {
  marks_.assign(rows, Mark::Unseen);
  for (std::int64_t first = 0; first < rows; ++first) {
    for (std::int64_t row = first; row >= 0 && marks_[row] != Mark::Done; row = above(row)) {
      if (marks_[row] == Mark::OnPath) {
        const Slots loop(std::find(path_.rbegin(), path_.rend(), row).base() - 1, path_.end());
        if (!mend(loop)) break;
        for (const std::int32_t slot : loop) marks_[slot] = Mark::Unseen;
        path_.resize(path_.size() - loop.size());
      }
      marks_[row] = Mark::OnPath;
      path_.push_back(static_cast<std::int32_t>(row));
    }
    for (; !path_.empty(); path_.pop_back()) {
      marks_[path_.back()] = Mark::Done;
      done(path_.back());
    }
  }
}

std::int64_t Lineage::trace_all(const State& state, Descent descent) {
  const LinkEnds& link = state.links[descent.link];
  const std::int64_t rows = state.storage.rows(link.column.table());
  auto* const order = state.storage.array<std::int64_t>(descent.column);
  std::int64_t* next = order;
  climb(rows, step_up(state, link), [](Slots) { return false; }, [&](std::int64_t slot) { *next++ = slot; });
  if (descent.upward) std::reverse(order, next);
  return rows;
}

std::int64_t Lineage::trace(const State& state, Descent descent, std::int64_t slot, std::int64_t version) {
  LinkEnds& link = state.links[descent.link];
  auto* const order = state.storage.array<std::int64_t>(descent.column);
  auto* const versions = state.storage.strip({descent.column, 1}).as<std::int64_t>();

  std::int64_t count = 0;
  const auto need = [&](std::int64_t row) {
    if (row >= 0 && std::exchange(versions[row], version) != version) order[count++] = row;
  };
  if (slot < state.roster.slots(link.column.table())) need(slot);
  const auto above = step_up(state, link);
  for (std::int64_t next = 0; next < count; ++next) {
    if (descent.upward) {
      std::ranges::for_each(link.members.list(order[next]), need);
    } else {
      need(above(order[next]));
    }
  }
  std::reverse(order, order + count);
  return count;
}

// The old links have no loop, so each loop has a change to refuse. That may make another loop, which is met next.
void Lineage::untangle(const State& state, std::int32_t input, std::int32_t output) {
  const std::int32_t table = state.model.columns[input].table;
  const auto* old = state.storage.strip({input, 0}).as<std::int64_t>();
  const auto* wanted = state.storage.strip({input, 1}).as<std::int64_t>();
  auto* refused = state.storage.array<std::int64_t>(output);
  const RowMap slot_of = state.storage.slot_by_handle(table);
  std::fill_n(refused, state.storage.rows(table), 0);
  const auto above = [&](std::int64_t slot) {
    const std::int64_t target = refused[slot] != 0 ? old[slot] : wanted[slot];
    return target >= 0 ? slot_of(target) : -1;
  };
  const auto refuse_changes = [&](Slots loop) {
    for (const std::int32_t slot : loop) refused[slot] = old[slot] != wanted[slot] ? 1 : 0;
    return true;
  };
  climb(state.storage.rows(table), above, refuse_changes, [](std::int64_t) {});
}

std::optional<std::int64_t> Lineage::find_loop(const State& state, const LinkEnds& link) {
  std::optional<std::int64_t> found;
  const auto note = [&](Slots loop) {
    found = found.value_or(loop[0]);
    return false;
  };
  climb(state.storage.rows(link.column.table()), step_up(state, link), note, [](std::int64_t) {});
  return found;
}

}  // namespace oikos::rt
