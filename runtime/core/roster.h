// Which rows each table has: their ids, and which of them have been born or removed since it was settled.
//
// Only a table with no home changes, so wherever rows are born or removed, a slot is a handle.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/core/input.h"
#include "runtime/core/ranks.h"
#include "runtime/core/storage.h"

namespace oikos::rt {

/// What a table's `dead` column holds. Generated code never sees Doomed, which marks rows while a removal is planned.
enum class Fate : std::uint8_t { Live, Dead, Doomed };

class Roster {
 public:
  explicit Roster(Storage& storage) : storage_(storage), tables_(storage.model().tables.count) {}

  /// The table has just been allocated. `input` may be null.
  void start(std::int32_t table, const TableInput* input);

  /// The live rows and the dead.
  [[nodiscard]] std::int64_t slots(std::int32_t table) const { return storage_.rows(table) + tables_[table].dead; }
  [[nodiscard]] std::int64_t dead_rows(std::int32_t table) const { return tables_[table].dead; }
  /// The rows that the table had when it was last settled.
  [[nodiscard]] std::int64_t settled_rows(std::int32_t table) const { return tables_[table].settled_rows; }
  [[nodiscard]] std::int64_t next_id(std::int32_t table) const { return tables_[table].next_id; }

  [[nodiscard]] std::int64_t id(std::int32_t table, std::int64_t handle) const {
    return tables_[table].sparse ? ids(table)[handle] : handle;
  }

  /// By slot. Null if the table's rows cannot be removed.
  [[nodiscard]] Fate* fates(std::int32_t table) const { return storage_.array<Fate>(about(table).dead); }

  [[nodiscard]] bool is_dead(std::int32_t table, std::int64_t slot) const {
    return tables_[table].dead > 0 && fates(table)[slot] == Fate::Dead;
  }

  /// Whether the slot stands in for a row of which nothing is left but its id.
  [[nodiscard]] bool is_ghost(std::int32_t table, std::int64_t slot) const;

  /// The handle of the live row with that id, or -1.
  [[nodiscard]] std::int64_t find(std::int32_t table, std::int64_t id) const;
  /// The same, but also for a dead row or a ghost.
  [[nodiscard]] std::int64_t find_any(std::int32_t table, std::int64_t id) const;

  /// The slot of a new row of zeros, or -1 if there is no room.
  std::int64_t add(std::int32_t table);
  /// The slot of a dead row with that id. No column moves: in a full table, the padding stands in.
  std::int64_t add_ghost(std::int32_t table, std::int64_t id);

  /// Undoes the table's latest `add`.
  void take_back(std::int32_t table);

  void kill(std::int32_t table, std::int64_t slot);
  void revive(std::int32_t table, std::int64_t slot);

  /// Brings the table's `live` column up to date.
  void list_live(std::int32_t table);
  /// As Service::Ranked.
  std::int64_t ranked(std::int32_t table, std::int64_t rank);

  /// The table's `ids` column, which is filled in if it was not in use.
  Strip spell_out_ids(std::int32_t table);

  /// The table's live rows now lie first, in order.
  void settle(std::int32_t table);

 private:
  struct Rows {
    std::int64_t dead = 0;
    std::int64_t next_id = 0;
    std::int64_t settled_rows = 0;
    std::int64_t settled_next_id = 0;
    bool sparse = false;
    bool listed = false;               ///< The `live` column is up to date.
    std::vector<std::int64_t> ghosts;  ///< Rising slots. Their ids are out of order.
    Ranks ranks;
  };

  [[nodiscard]] const Table& about(std::int32_t table) const { return storage_.model().tables[table]; }
  [[nodiscard]] std::int64_t* ids(std::int32_t table) const { return storage_.array<std::int64_t>(about(table).ids); }
  std::int64_t clear_next_slot(std::int32_t table, Fate fate);
  void count(std::int32_t table, std::int64_t slot, std::int32_t more_live, std::int64_t more_dead);

  Storage& storage_;
  std::vector<Rows> tables_;
};

}  // namespace oikos::rt
