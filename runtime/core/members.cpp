#include "runtime/core/members.h"

#include <algorithm>
#include <utility>

namespace oikos::rt {

/// Calls `visit(slot, parent's slot)` in order of id.
template <class Visit>
void Members::each_member(Visit visit) const {
  const std::int32_t table = link_.table();
  const std::int64_t slots = roster_.slots(table);
  // After a fault, a link into an empty table holds 0.
  if (roster_.slots(link_.parent()) == 0) return;
  const RowMap slot_of = storage_.slot_by_handle(table);
  const RowMap parent_slot = storage_.slot_by_handle(link_.parent());

  if (table == world_table || roster_.dead_rows(table) > 0 || !link_.all_set()) {
    for (std::int32_t slot = 0; slot < slots; ++slot) {
      const std::int64_t target = roster_.is_dead(table, slot) ? -1 : link_.get(slot);
      if (target >= 0) visit(slot, parent_slot(target));
    }
    return;
  }
  const PartReader reader = storage_.reader(link_.part());
  const auto* targets = reader.value.as<std::int32_t>();
  const std::uint8_t* present = reader.present ? reader.present->as<std::uint8_t>() : nullptr;
  for (std::int64_t handle = 0; handle < slots; ++handle) {
    const std::int64_t slot = slot_of(handle);
    if (present == nullptr || present[slot] != 0) visit(slot, parent_slot(targets[slot]));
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
  length_ = built_length_ = placed;
  backlogs_.clear();
  arrivals_.clear();
  built_ = true;
}

void Members::build() {
  fit(lie_in_order() ? 0 : roster_.slots(link_.table()));
  sort(lie_in_order() ? nullptr : order_.data());
}

void Members::build_home() {
  order_ = std::vector<std::int32_t>();
  fit(0);
  sort(storage_.array<std::int32_t>(storage_.model().tables[link_.table()].handle_by_slot));
}

void Members::settle(bool rows_moved) {
  forget_index();
  if (built_ && (rows_moved || !backlogs_.empty())) build();
}

void Members::move(std::int64_t slot, std::int64_t from, std::int64_t to) {
  if (!built_ || from == to) return;
  if (from >= 0) --mark(from).growth;
  if (to < 0) return;
  Backlog& backlog = mark(to);
  ++backlog.growth;
  arrivals_.push_back({static_cast<std::int32_t>(slot), backlog.last_arrival});
  backlog.last_arrival = static_cast<std::int32_t>(arrivals_.size() - 1);
}

void Members::add_parent(std::int64_t parent) {
  if (!built_) return;
  fit(0);
  begin_[parent] = end_[parent] = built_length_;
  if (!backlogs_.empty()) backlogs_[parent] = {};
}

std::int64_t Members::count(std::int64_t parent) {
  if (!built_) build();
  return end_[parent] - begin_[parent] + (backlogs_.empty() ? 0 : backlogs_[parent].growth);
}

std::span<const std::int32_t> Members::list(std::int64_t parent) {
  if (!built_) build();
  if (!backlogs_.empty() && backlogs_[parent].stale) refresh(parent);
  if (lie_in_order()) return {};
  return {order_.data() + begin_[parent], order_.data() + end_[parent]};
}

bool Members::lie_in_order() const {
  return storage_.clustered(link_.table()) && storage_.model().tables[link_.table()].home == group_;
}

Members::Backlog& Members::mark(std::int64_t parent_handle) {
  if (backlogs_.empty()) backlogs_.resize(begin_.size());
  Backlog& backlog = backlogs_[storage_.slot_by_handle(link_.parent())(parent_handle)];
  backlog.stale = true;
  return backlog;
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
}

void Members::fit(std::int64_t length) {
  if (std::ssize(order_) < length + max_lanes) order_.resize(length + max_lanes);
  begin_.resize(storage_.stride(link_.parent()));
  end_.resize(begin_.size());
  if (!backlogs_.empty()) backlogs_.resize(begin_.size());
  if (group_ < 0) return;
  const Descriptor& model = storage_.model();
  const Group& group = model.groups[group_];
  storage_.cells()[model.columns[group.begin].cell].pointer = begin_.data();
  storage_.cells()[model.columns[group.end].cell].pointer = end_.data();
  storage_.cells()[model.columns[group.order].cell].pointer = order_.data();
}

}  // namespace oikos::rt
