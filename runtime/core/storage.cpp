#include "runtime/core/storage.h"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <utility>

namespace oikos::rt {
namespace {

/// An odd number of vectors, so that the keys of a bundle fall in different sets of the cache.
std::int64_t stride_for(std::int64_t rows) {
  const std::int64_t vectors = (rows + max_lanes - 1) / max_lanes + 1;
  return (vectors | 1) * max_lanes;
}

std::int64_t blocks_for(std::int64_t rows) { return (rows + block_rows - 1) / block_rows; }

/// `to` holds zeros. Passing over zeros leaves the untouched parts of a column untouched.
void copy_nonzero(const std::byte* from, std::byte* to, std::size_t bytes) {
  static constexpr std::array<std::byte, 1024> zeros{};
  for (std::size_t at = 0; at < bytes; at += zeros.size()) {
    const std::size_t size = std::min(zeros.size(), bytes - at);
    if (std::memcmp(from + at, zeros.data(), size) != 0) std::memcpy(to + at, from + at, size);
  }
}

enum class Use : std::uint8_t { Rare, Field, Touched, Group };

std::vector<Use> uses_of_columns(const Descriptor& model) {
  std::vector<Use> uses;
  for (const Column& column : model.columns)
    uses.push_back(column.lifetime == Lifetime::State ? Use::Field : Use::Rare);
  const auto mark = [&](Use use, std::initializer_list<std::int32_t> columns) {
    for (const std::int32_t column : columns) {
      if (column >= 0) uses[column] = use;
    }
  };
  for (const Table& table : model.tables) {
    mark(Use::Touched, {table.handle_by_slot, table.slot_by_handle, table.dead});
    mark(table.dead >= 0 ? Use::Touched : Use::Rare, {table.ids, table.live});
  }
  for (const Group& group : model.groups) mark(Use::Group, {group.begin, group.end, group.order});
  for (const Step& step : model.tick) {
    if (step.action == Action::Swap) mark(Use::Touched, {step.other});
  }
  return uses;
}

}  // namespace

Storage::Storage(const Descriptor& model, std::uint64_t memory_limit)
    : model_(model),
      memory_left_(memory_limit),
      own_cells_(model.cells + 2 * max_lanes),
      cells_(own_cells_.data() + max_lanes -
             reinterpret_cast<std::uintptr_t>(own_cells_.data()) / sizeof(Cell) % max_lanes),
      tables_(model.tables.count),
      columns_(model.columns.count) {
  sort_columns();
  for (std::int32_t table = 0; table < model.tables.count; ++table) {
    const Table& about = model.tables[table];
    if (about.blocks_of >= 0) tables_[about.blocks_of].blocks.push_back(table);
    if (about.home >= 0) tables_[table].slot_bytes += sizeof(Cell);  // For moving rows.
  }
  integer(model.tables[world_table].stride_cell) = tables_[world_table].stride = 1;
  set_rows(world_table, 1);
}

void Storage::sort_columns() {
  const std::vector<Use> uses = uses_of_columns(model_);
  for (std::int32_t index = 0; index < model_.columns.count; ++index) {
    const Column& column = model_.columns[index];
    Memory& memory = columns_[index];
    memory.element = column.element;
    if (column.table == world_table) {
      memory.data = reinterpret_cast<std::byte*>(cells_ + column.cell);
      memory.key_bytes = sizeof(Cell);
      continue;
    }
    Shape& table = tables_[column.table];
    if (uses[index] != Use::Rare) table.slot_bytes += column.keys * size_of(column.element);
    if (uses[index] != Use::Group) table.columns.push_back(index);
    for (std::int32_t key = 0; key < column.keys && uses[index] == Use::Field; ++key) {
      table.fields.push_back({index, key});
    }
  }
}

PartReader Storage::reader(const Part& part) const {
  PartReader reader{strip(part.value), std::nullopt, slot_by_handle(model_.columns[part.value.column].table)};
  if (part.present.column >= 0) reader.present = strip(part.present);
  return reader;
}

bool Storage::allocate(std::int32_t table, std::int64_t rows) {
  if (!grow(table, rows)) return false;
  set_rows(table, rows);
  if (const Table& about = model_.tables[table]; about.home >= 0) {
    for (const std::int32_t column : {about.handle_by_slot, about.slot_by_handle}) {
      auto* map = array<std::int32_t>(column);
      std::iota(map, map + rows, 0);
    }
  }
  return true;
}

bool Storage::grow(std::int32_t table, std::int64_t slots) {
  Shape& shape = tables_[table];
  const std::int64_t stride = stride_for(std::min(slots, max_rows));
  if (stride <= shape.stride) return true;
  for (const std::int32_t blocks : shape.blocks) {
    if (!grow(blocks, blocks_for(stride))) return false;
  }
  // A system may promise more memory than it has, and end the process when it is touched.
  const std::uint64_t needed = (stride - shape.stride) * shape.slot_bytes;
  if (needed > memory_left_) return false;

  std::vector<Buffer> buffers;
  for (const std::int32_t index : shape.columns) {
    const Column& column = model_.columns[index];
    const std::uint64_t bytes = static_cast<std::uint64_t>(stride) * column.keys * size_of(column.element);
    if (bytes > std::numeric_limits<std::size_t>::max() / 2) return false;
    if (buffers.emplace_back(bytes, index).data() == nullptr) return false;
  }
  memory_left_ -= needed;
  integer(model_.tables[table].stride_cell) = shape.stride = stride;
  for (std::size_t at = 0; at < buffers.size(); ++at) {
    const std::int32_t column = shape.columns[at];
    const Memory& old = columns_[column];
    for (std::int32_t key = 0; key < model_.columns[column].keys; ++key) {
      copy_nonzero(strip({column, key}).data, buffers[at].data() + key * stride * size_of(old.element), old.key_bytes);
    }
    place(column, std::move(buffers[at]));
  }
  return true;
}

void Storage::set_rows(std::int32_t table, std::int64_t rows) {
  integer(model_.tables[table].rows_cell) = tables_[table].rows = rows;
  for (const std::int32_t blocks : tables_[table].blocks) set_rows(blocks, blocks_for(rows));
}

void Storage::swap(std::int32_t column, std::int32_t second) {
  const Column& about = model_.columns[column];
  if (about.table == world_table) {
    std::copy_n(cells_ + model_.columns[second].cell, about.keys, cells_ + about.cell);
    return;
  }
  std::swap(columns_[column], columns_[second]);
  std::swap(cells_[about.cell], cells_[model_.columns[second].cell]);
}

void Storage::release(std::int32_t column) {
  const std::int32_t table = model_.columns[column].table;
  if (table == world_table) return;
  std::erase(tables_[table].columns, column);
  place(column, {});
}

bool Storage::move_rows(std::int32_t table) {
  const Table& about = model_.tables[table];
  Shape& shape = tables_[table];
  shape.clustered = true;
  const std::int64_t rows = shape.rows;
  const auto* handles = array<std::int32_t>(about.handle_by_slot);
  if (std::is_sorted(handles, handles + rows)) return true;

  auto* slots = array<std::int32_t>(about.slot_by_handle);
  for (std::int32_t slot = 0; slot < rows; ++slot) slots[handles[slot]] = slot;

  const Buffer spare(rows * sizeof(Cell), 0);
  if (spare.data() == nullptr) return false;
  for (const Location field : shape.fields) {
    const Strip to = strip(field);
    const Strip from{spare.data(), to.element};
    std::memcpy(from.data, to.data, rows * size_of(to.element));
    for (std::int64_t slot = 0; slot < rows; ++slot) to.set(slot, from.get(handles[slot]));
  }
  return true;
}

void Storage::place(std::int32_t column, Buffer buffer) {
  const Column& about = model_.columns[column];
  Memory& memory = columns_[column];
  memory.buffer = std::move(buffer);
  cells_[about.cell].pointer = memory.data = memory.buffer.data();
  memory.key_bytes = memory.data != nullptr ? stride(about.table) * size_of(about.element) : 0;
}

}  // namespace oikos::rt
