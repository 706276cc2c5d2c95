// A world's cells and columns, laid out as descriptor.h says.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

#include "runtime/core/buffer.h"
#include "runtime/core/descriptor.h"

namespace oikos::rt {

/// The most rows in one table.
inline constexpr std::int64_t max_rows = 1'000'000'000;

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

class Storage {
 public:
  /// Only the world's table has a row yet. See Settings for `memory_limit`.
  Storage(const Descriptor& model, std::uint64_t memory_limit);

  [[nodiscard]] const Descriptor& model() const { return model_; }
  [[nodiscard]] Cell* cells() { return cells_; }
  [[nodiscard]] const Cell* cells() const { return cells_; }
  [[nodiscard]] std::int64_t rows(std::int32_t table) const { return tables_[table].rows; }
  [[nodiscard]] std::int64_t id(std::int32_t table, std::int64_t handle) const;
  [[nodiscard]] std::int64_t next_id(std::int32_t table) const;

  /// Its data is null if the column's table has no memory yet, or if the column has been freed.
  [[nodiscard]] Strip strip(Location location) const;
  [[nodiscard]] PartReader reader(const Part& part) const;
  [[nodiscard]] RowMap slot_by_handle(std::int32_t table) const;
  [[nodiscard]] RowMap handle_by_slot(std::int32_t table) const;
  [[nodiscard]] bool clustered(std::int32_t table) const { return tables_[table].clustered; }

  /// Makes up to max_rows rows of zeros, and the table's blocks. False if there is not enough memory.
  [[nodiscard]] bool allocate(std::int32_t table, std::int64_t rows);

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
  };

  void set_shape(std::int32_t table, std::int64_t rows, std::int64_t stride);
  [[nodiscard]] std::uint64_t bytes_of(const Column& column) const;
  /// The memory of a table that is sure to be touched.
  [[nodiscard]] std::uint64_t bytes_needed(std::int32_t table) const;
  [[nodiscard]] bool allocate_column(std::int32_t column);
  /// Tells generated code where the column now is.
  void publish(std::int32_t column);

  const Descriptor& model_;
  std::uint64_t memory_left_;
  std::vector<Cell> own_cells_;
  Cell* cells_;
  std::vector<Shape> tables_;
  std::vector<Buffer> buffers_;
};

}  // namespace oikos::rt
