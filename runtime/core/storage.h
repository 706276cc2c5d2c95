// A world's cells and columns, laid out as descriptor.h says.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "runtime/core/buffer.h"
#include "runtime/core/descriptor.h"

namespace oikos::rt {

/// One key of one column, over all slots. Narrow elements are read and written as `Cell::integer`.
struct Strip {
  std::byte* data;
  Element element;

  template <class T>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(data);
  }

  [[nodiscard]] Cell get(std::int64_t slot) const {
    if (element == Element::U8) return {as<std::uint8_t>()[slot]};
    if (element == Element::I32) return {as<std::int32_t>()[slot]};
    Cell cell;
    std::memcpy(&cell, data + slot * sizeof cell, sizeof cell);
    return cell;
  }

  void set(std::int64_t slot, Cell cell) const {
    if (element == Element::U8) {
      as<std::uint8_t>()[slot] = static_cast<std::uint8_t>(cell.integer);
    } else if (element == Element::I32) {
      as<std::int32_t>()[slot] = static_cast<std::int32_t>(cell.integer);
    } else {
      std::memcpy(data + slot * sizeof cell, &cell, sizeof cell);
    }
  }
};

/// Takes handles to slots, or slots to handles.
struct RowMap {
  const std::int32_t* to = nullptr;  ///< Null for the identity.

  std::int64_t operator()(std::int64_t from) const { return to != nullptr ? to[from] : from; }
};

/// One part of a value, over all rows. It is valid until the world next runs.
struct PartReader {
  Strip value;
  std::optional<Strip> present;
  RowMap slot_of;

  /// Empty for none.
  std::optional<Cell> operator[](std::int64_t handle) const {
    const std::int64_t slot = slot_of(handle);
    if (present && present->get(slot).integer == 0) return std::nullopt;
    return value.get(slot);
  }
};

/// It holds every column but those of groups, which Members keeps.
class Storage {
 public:
  /// Only the world's table has a row yet. See Settings for `memory_limit`.
  Storage(const Descriptor& model, std::uint64_t memory_limit);

  [[nodiscard]] const Descriptor& model() const { return model_; }
  [[nodiscard]] Cell* cells() { return cells_; }
  [[nodiscard]] const Cell* cells() const { return cells_; }
  /// A cell of -1 is one that nothing reads.
  [[nodiscard]] std::int64_t& integer(std::int32_t cell) { return cells_[cell].integer; }

  /// The live rows.
  [[nodiscard]] std::int64_t rows(std::int32_t table) const { return tables_[table].rows; }
  [[nodiscard]] std::int64_t stride(std::int32_t table) const { return tables_[table].stride; }
  [[nodiscard]] bool clustered(std::int32_t table) const { return tables_[table].clustered; }

  /// Every key of every column that holds the table's stored values.
  [[nodiscard]] std::span<const Location> fields(std::int32_t table) const { return tables_[table].fields; }

  /// Its data is null if the column's table has no memory yet, or if the column has been freed.
  [[nodiscard]] Strip strip(Location location) const {
    const Memory& column = columns_[location.column];
    return {column.data + location.key * column.key_bytes, column.element};
  }

  /// Null for a column of -1.
  template <class T>
  [[nodiscard]] T* array(std::int32_t column) const {
    return column >= 0 ? strip({column}).as<T>() : nullptr;
  }

  [[nodiscard]] PartReader reader(const Part& part) const;

  [[nodiscard]] RowMap slot_by_handle(std::int32_t table) const {
    return {clustered(table) ? array<std::int32_t>(model_.tables[table].slot_by_handle) : nullptr};
  }

  [[nodiscard]] RowMap handle_by_slot(std::int32_t table) const {
    return {clustered(table) ? array<std::int32_t>(model_.tables[table].handle_by_slot) : nullptr};
  }

  /// Writes one element, and counts the write in its column's version.
  void write(Location location, std::int64_t slot, Cell cell) {
    strip(location).set(slot, cell);
    ++integer(model_.columns[location.column].version_cell);
  }

  /// Makes up to max_rows rows of zeros, and the table's blocks. False if there is not enough memory.
  [[nodiscard]] bool allocate(std::int32_t table, std::int64_t rows);

  [[nodiscard]] bool has_room(std::int32_t table, std::int64_t slots) const {
    return slots + max_lanes <= stride(table);
  }

  /// Makes room for that many slots. Columns may move, and keep their contents. False if there is no room.
  [[nodiscard]] bool reserve(std::int32_t table, std::int64_t slots) {
    return slots <= max_rows && (has_room(table, slots) || grow(table, slots + slots / 2));
  }

  /// There must be room for them. The table's blocks follow.
  void set_rows(std::int32_t table, std::int64_t rows);

  /// `column` takes the contents of `second`, whose own are then of no use.
  void swap(std::int32_t column, std::int32_t second);

  /// Frees a column that nothing will use again.
  void release(std::int32_t column);

  /// Moves a table's rows, which lie in order of id, to where its `handle_by_slot` column says, and fills in
  /// `slot_by_handle`. False if there is not enough memory.
  [[nodiscard]] bool move_rows(std::int32_t table);

 private:
  struct Shape {
    std::int64_t rows = 0;
    std::int64_t stride = 0;
    bool clustered = false;
    std::uint64_t slot_bytes = 0;       ///< The memory for each slot that is sure to be touched.
    std::vector<std::int32_t> columns;  ///< Those that have a buffer here.
    std::vector<Location> fields;
    std::vector<std::int32_t> blocks;
  };

  struct Memory {
    std::byte* data = nullptr;
    std::int64_t key_bytes = 0;
    Element element{};
    Buffer buffer;
  };

  void sort_columns();
  /// Leaves the table as it was if there is not enough memory.
  [[nodiscard]] bool grow(std::int32_t table, std::int64_t slots);
  /// Tells generated code, too, where the column now is.
  void place(std::int32_t column, Buffer buffer);

  const Descriptor& model_;
  std::uint64_t memory_left_;
  std::vector<Cell> own_cells_;
  Cell* cells_;
  std::vector<Shape> tables_;
  std::vector<Memory> columns_;
};

}  // namespace oikos::rt
