// The rows that point at each parent through one link: a Group, or for a link with no `many`, an index for removals.
//
// A short list is put right at once. A change to a long one only marks it, and it is put right when it is asked for. A
// list that outgrows its place moves to the end of `order`. No other list moves until all are built afresh.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/core/link_column.h"
#include "runtime/core/roster.h"

namespace oikos::rt {

class Members {
 public:
  /// `group` is -1 if generated code does not read these lists.
  Members(Storage& storage, const Roster& roster, const LinkColumn& link, std::int32_t group)
      : storage_(storage), roster_(roster), link_(link), group_(group) {}

  /// Lists every parent's live members.
  void build();
  void prepare() {
    if (!built_) build();
  }

  /// Puts the order that the table's rows should lie in into its `handle_by_slot` column. This is the table's home.
  void build_home();

  /// After rows have moved or been relinked: builds a group that needs it, and forgets an index until it is needed.
  void settle(bool rows_moved);

  /// Links have been written without notice.
  void forget();
  void forget_index() {
    if (group_ < 0) forget();
  }

  /// The link of the live row in `slot` went from one handle to another. -1 stands for no parent.
  void move(std::int64_t slot, std::int64_t from, std::int64_t to) {
    if (!built_ || from == to) return;
    changed_ = true;
    const RowMap slot_of = storage_.slot_by_handle(link_.parent());
    if (from >= 0) leave(static_cast<std::int32_t>(slot), slot_of(from));
    if (to >= 0) join(static_cast<std::int32_t>(slot), slot_of(to));
  }

  void add_parent(std::int64_t parent);

  /// Both take a parent's slot. Counting takes constant time. A clustered table's home has no lists.
  std::int64_t count(std::int64_t parent);
  std::span<const std::int32_t> list(std::int64_t parent);

  /// In a settled world: where a parent's members are listed, and the slot that is listed at each position.
  [[nodiscard]] std::pair<std::int32_t, std::int32_t> positions(std::int64_t parent) const {
    return {begin_[parent], end_[parent]};
  }
  [[nodiscard]] RowMap slot_by_position() const { return {lie_in_order() ? nullptr : order_.data()}; }

 private:
  /// How a parent's list is out of date.
  struct Backlog {
    std::int32_t last_arrival = -1;
    std::int32_t growth = 0;
    std::int32_t room = 0;  ///< The length that its place allows, if that is more than it has.
    bool stale = false;
  };

  struct Arrival {
    std::int32_t slot;
    std::int32_t previous;
  };

  [[nodiscard]] bool lie_in_order() const;
  [[nodiscard]] bool in_flow() const { return group_ >= 0 && storage_.model().groups[group_].in_flow; }
  void sort(std::int32_t* order);
  void pack();
  void begin_afresh(std::int32_t length);
  [[nodiscard]] bool is_short(std::int64_t parent) const;
  void leave(std::int32_t slot, std::int64_t parent);
  void join(std::int32_t slot, std::int64_t parent);
  /// Tells generated code.
  void note_stale();
  template <bool Scattered = false, class Visit>
  void each_member(Visit visit) const;
  Backlog& mark(std::int64_t parent);
  void refresh(std::int64_t parent);
  /// Gives `order` that length at least, and `begin` and `end` a place for each parent.
  void fit(std::int64_t length);

  Storage& storage_;
  const Roster& roster_;
  const LinkColumn& link_;
  std::int32_t group_;
  bool built_ = false;
  bool changed_ = false;  ///< Since it was built.
  std::int64_t stale_lists_ = 0;
  std::vector<std::int32_t> begin_, end_, order_;
  std::int32_t built_length_ = 0;
  std::int64_t length_ = 0;        ///< The part of `order` that is in use.
  std::vector<Backlog> backlogs_;  ///< By parent. Empty until a long list changes.
  std::vector<Arrival> arrivals_;
  std::vector<std::int32_t> stayed_, came_;
};

}  // namespace oikos::rt
