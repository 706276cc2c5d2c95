// One link of every row of a table, read and written as a handle or -1.
#pragma once

#include <cstdint>
#include <span>

#include "runtime/core/storage.h"

namespace oikos::rt {

class LinkColumn {
 public:
  LinkColumn(Storage& storage, std::int32_t value)
      : storage_(storage), part_(storage.model().values[value].parts[0]), table_(storage.model().values[value].table) {}

  [[nodiscard]] std::int32_t table() const { return table_; }
  [[nodiscard]] std::int32_t parent() const { return part_.target; }
  [[nodiscard]] const Part& part() const { return part_; }

  [[nodiscard]] std::int64_t get(std::int64_t slot) const {
    if (slot == unset_ || (optional() && storage_.strip(part_.present).get(slot).integer == 0)) return -1;
    return storage_.strip(part_.value).get(slot).integer;
  }

  void set(std::int64_t slot, std::int64_t target) {
    storage_.write(part_.value, slot, {target < 0 ? 0 : target});
    if (optional()) {
      storage_.write(part_.present, slot, {target < 0 ? 0 : 1});
    } else if (target < 0 || slot == unset_) {
      unset_ = target < 0 ? slot : -1;
    }
  }

  /// A new row's zero is no link to the first row, even where the link cannot be none. -1 stands for no such row.
  void set_newborn(std::int64_t slot) { unset_ = optional() ? -1 : slot; }
  [[nodiscard]] bool all_set() const { return unset_ < 0; }

  /// In the first `slots` slots, each handle h becomes `handles[h]`.
  void renumber(std::int64_t slots, std::span<const std::int32_t> handles) const {
    // A link that is none may hold any handle that was once in use.
    const auto renumbered = [handles](std::size_t handle) { return handles[handle < handles.size() ? handle : 0]; };
    const Strip strip = storage_.strip(part_.value);
    if (table_ == world_table) return strip.set(0, {renumbered(strip.get(0).integer)});
    for (std::int32_t& link : std::span(strip.as<std::int32_t>(), slots)) link = renumbered(link);
  }

 private:
  [[nodiscard]] bool optional() const { return part_.present.column >= 0; }

  Storage& storage_;
  Part part_;
  std::int32_t table_;
  std::int64_t unset_ = -1;
};

}  // namespace oikos::rt
