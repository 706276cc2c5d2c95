#include "runtime/core/members.h"

#include <algorithm>
#include <utility>

namespace oikos::rt {
namespace {

constexpr std::int32_t short_list = 8;

/// These arrays are read all over, so they too are quicker in huge pages.
void lengthen(std::vector<std::int32_t>& array, std::size_t size) {
  if (size > array.capacity()) {
    std::vector<std::int32_t> longer;
    longer.reserve(2 * size);
    prefer_huge_pages(longer.data(), (size + size / 2) * sizeof(std::int32_t));
    longer.assign(array.begin(), array.end());
    array.swap(longer);
  }
  if (size > array.size()) array.resize(size);
}

}  // namespace

/// Calls `visit(slot, parent's slot)` in order of id. With `Scattered`, it fetches the parents' places early.
template <bool Scattered, class Visit>
void Members::each_member(Visit visit) const {
  const std::int32_t table = link_.table();
  const std::int64_t slots = roster_.slots(table);
  // After a fault, a link into an empty table holds 0.
  if (roster_.slots(link_.parent()) == 0) return;
  const RowMap slot_of = storage_.slot_by_handle(table);
  const RowMap parent_slot = storage_.slot_by_handle(link_.parent());

  if (table == world_table || !link_.all_set()) {
    for (std::int32_t slot = 0; slot < slots; ++slot) {
      const std::int64_t target = roster_.is_dead(table, slot) ? -1 : link_.get(slot);
      if (target >= 0) visit(slot, parent_slot(target));
    }
    return;
  }
  const PartReader reader = storage_.reader(link_.part());
  const auto* targets = reader.value.as<std::int32_t>();
  const std::uint8_t* present = reader.present ? reader.present->as<std::uint8_t>() : nullptr;
  const Fate* fates = roster_.dead_rows(table) > 0 ? roster_.fates(table) : nullptr;
  for (std::int64_t handle = 0; handle < slots; ++handle) {
    const std::int64_t slot = slot_of(handle);
    if constexpr (Scattered) {
      const std::size_t soon = targets[std::min(slot + 2 * prefetch_distance, slots)] * sizeof(std::int32_t);
      prefetch(begin_.data(), soon);
      prefetch(end_.data(), soon);
    }
    if ((present == nullptr || present[slot] != 0) && (fates == nullptr || fates[slot] != Fate::Dead))
      visit(slot, parent_slot(targets[slot]));
  }
}

/// A counting sort. With no `order` it only counts.
void Members::sort(std::int32_t* order) {
  const std::int64_t parents = roster_.slots(link_.parent());
  std::int32_t* begin = begin_.data();
  std::int32_t* end = end_.data();
  std::fill_n(end, parents, 0);
  each_member([end](std::int64_t, std::int64_t parent) { ++end[parent]; });
  std::int32_t placed = 0;
  for (std::int64_t parent = 0; parent < parents; ++parent) {
    begin[parent] = placed;
    placed += end[parent];
    end[parent] = order != nullptr ? begin[parent] : placed;
  }
  if (order != nullptr) {
    each_member([end, order](std::int64_t slot, std::int64_t parent) {
      std::int32_t* place = order + end[parent]++;
      *place = static_cast<std::int32_t>(slot);
      prefetch(place, 2 * sizeof *place);  // There can be more lists than a processor follows by itself.
    });
  }
  begin_afresh(placed);
}

/// Where most parents have no members, it is quicker to lay the lists out as their first members are met.
void Members::pack() {
  std::int32_t* begin = begin_.data();
  std::int32_t* end = end_.data();
  std::int32_t* order = order_.data();
  std::fill_n(begin, roster_.slots(link_.parent()), 0);
  std::fill_n(end, roster_.slots(link_.parent()), 0);
  each_member<true>([end](std::int64_t, std::int64_t parent) { --end[parent]; });
  std::int32_t placed = 0;
  each_member<true>([&placed, begin, end, order](std::int64_t slot, std::int64_t parent) {
    const std::int32_t first = end[parent] >> 31;  // All ones while it is still a count, and else 0.
    const std::int32_t at = (placed & first) | (end[parent] & ~first);
    begin[parent] |= placed & first;
    placed -= end[parent] & first;
    order[at] = static_cast<std::int32_t>(slot);
    end[parent] = at + 1;
  });
  begin_afresh(placed);
}

void Members::begin_afresh(std::int32_t length) {
  length_ = built_length_ = length;
  backlogs_.clear();
  arrivals_.clear();
  built_ = true;
  changed_ = false;
  stale_lists_ = 0;
  note_stale();
}

void Members::note_stale() {
  if (group_ >= 0) storage_.integer(storage_.model().groups[group_].stale_cell) = built_ ? stale_lists_ : 1;
}

void Members::forget() {
  built_ = false;
  note_stale();
}

void Members::build() {
  fit(lie_in_order() ? 0 : roster_.slots(link_.table()));
  if (!in_flow() && roster_.slots(link_.table()) < roster_.slots(link_.parent())) return pack();
  sort(lie_in_order() ? nullptr : order_.data());
}

void Members::build_home() {
  order_ = std::vector<std::int32_t>();
  fit(0);
  sort(storage_.array<std::int32_t>(storage_.model().tables[link_.table()].handle_by_slot));
}

// A latch is about to undo the work, unless the flow needs it first.
void Members::settle(bool rows_moved) {
  if (group_ < 0 || rows_moved || changed_) forget();
  if (group_ >= 0 && (in_flow() || !storage_.model().groups[group_].latched)) prepare();
}

bool Members::is_short(std::int64_t parent) const {
  return end_[parent] - begin_[parent] <= short_list &&
         (backlogs_.empty() || (!backlogs_[parent].stale && backlogs_[parent].room == 0));
}

void Members::leave(std::int32_t slot, std::int64_t parent) {
  if (!is_short(parent)) return void(--mark(parent).growth);
  std::int32_t* last = order_.data() + --end_[parent];
  for (std::int32_t held = *last; held != slot;) std::swap(held, *--last);
}

// Each list that moves leaves a hole, so in the end all are treated as long.
void Members::join(std::int32_t slot, std::int64_t parent) {
  if (!is_short(parent) || length_ > built_length_ + roster_.slots(link_.table())) {
    Backlog& backlog = mark(parent);
    ++backlog.growth;
    arrivals_.push_back({slot, backlog.last_arrival});
    backlog.last_arrival = static_cast<std::int32_t>(arrivals_.size() - 1);
    return;
  }
  if (std::ssize(order_) <= length_ + short_list + max_lanes) fit(length_ + length_ / 2 + short_list + 1);
  const RowMap handle_of = storage_.handle_by_slot(link_.table());
  const std::int32_t* from = order_.data() + begin_[parent];
  const std::int32_t* const stop = order_.data() + end_[parent];
  begin_[parent] = static_cast<std::int32_t>(length_);
  while (from != stop && handle_of(*from) < handle_of(slot)) order_[length_++] = *from++;
  order_[length_++] = slot;
  while (from != stop) order_[length_++] = *from++;
  end_[parent] = static_cast<std::int32_t>(length_);
}

// Generated code may read its place even while the lists are not built.
void Members::add_parent(std::int64_t parent) {
  if (!built_ && group_ < 0) return;
  fit(0);
  begin_[parent] = end_[parent] = built_length_;
  if (!backlogs_.empty()) backlogs_[parent] = {};
}

std::int64_t Members::count(std::int64_t parent) {
  prepare();
  return end_[parent] - begin_[parent] + (backlogs_.empty() ? 0 : backlogs_[parent].growth);
}

std::span<const std::int32_t> Members::list(std::int64_t parent) {
  prepare();
  if (!backlogs_.empty() && backlogs_[parent].stale) refresh(parent);
  if (lie_in_order()) return {};
  return {order_.data() + begin_[parent], order_.data() + end_[parent]};
}

bool Members::lie_in_order() const {
  return storage_.clustered(link_.table()) && storage_.model().tables[link_.table()].home == group_;
}

Members::Backlog& Members::mark(std::int64_t parent) {
  if (backlogs_.empty()) backlogs_.resize(begin_.size());
  if (!std::exchange(backlogs_[parent].stale, true)) ++stale_lists_;
  note_stale();
  return backlogs_[parent];
}

void Members::refresh(std::int64_t parent) {
  const std::int32_t table = link_.table();
  const std::int64_t slots = roster_.slots(table);
  const std::int64_t handle = storage_.handle_by_slot(link_.parent())(parent);
  const auto belongs = [&](std::int32_t slot) {
    return slot < slots && !roster_.is_dead(table, slot) && link_.get(slot) == handle;
  };
  const RowMap handle_of = storage_.handle_by_slot(table);
  const auto earlier = [&](std::int32_t a, std::int32_t b) { return handle_of(a) < handle_of(b); };

  Backlog& backlog = backlogs_[parent];
  stayed_.clear();
  std::copy_if(order_.begin() + begin_[parent], order_.begin() + end_[parent], std::back_inserter(stayed_), belongs);
  came_.clear();
  for (std::int32_t at = backlog.last_arrival; at >= 0; at = arrivals_[at].previous) {
    if (belongs(arrivals_[at].slot)) came_.push_back(arrivals_[at].slot);
  }
  std::sort(came_.begin(), came_.end(), earlier);
  came_.erase(std::unique(came_.begin(), came_.end()), came_.end());

  std::int32_t room = std::max(backlog.room, end_[parent] - begin_[parent]);
  if (const std::int64_t length = count(parent); length > room) {
    room = static_cast<std::int32_t>(length + length / 2);
    begin_[parent] = static_cast<std::int32_t>(std::exchange(length_, length_ + room));
    fit(length_);
  }
  const auto last = std::set_union(stayed_.begin(), stayed_.end(), came_.begin(), came_.end(),
                                   order_.begin() + begin_[parent], earlier);
  end_[parent] = static_cast<std::int32_t>(last - order_.begin());
  backlog = {.room = room};
  --stale_lists_;
  note_stale();
}

void Members::fit(std::int64_t length) {
  lengthen(order_, length + max_lanes);
  lengthen(begin_, storage_.stride(link_.parent()));
  lengthen(end_, begin_.size());
  if (!backlogs_.empty()) backlogs_.resize(begin_.size());
  if (group_ < 0) return;
  const Descriptor& model = storage_.model();
  const Group& group = model.groups[group_];
  storage_.cells()[model.columns[group.begin].cell].pointer = begin_.data();
  storage_.cells()[model.columns[group.end].cell].pointer = end_.data();
  storage_.cells()[model.columns[group.order].cell].pointer = order_.data();
}

}  // namespace oikos::rt
