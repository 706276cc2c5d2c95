#include "runtime/core/storage.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace oikos::rt {
namespace {

std::size_t size_of(Element element) {
  if (element == Element::U8) return 1;
  return element == Element::I32 ? 4 : 8;
}

/// An odd number of vectors, so that the keys of a bundle fall in different sets of the cache.
std::int64_t stride_for(std::int64_t rows) {
  const std::int64_t vectors = (rows + max_lanes - 1) / max_lanes + 1;
  return (vectors | 1) * max_lanes;
}

}  // namespace

Storage::Storage(const Descriptor& model, std::uint64_t memory_limit)
    : model_(model),
      memory_left_(memory_limit),
      own_cells_(model.cells + max_lanes),
      cells_(own_cells_.data()),
      tables_(model.tables.count),
      buffers_(model.columns.count) {
  set_shape(world_table, 1, 1);
}

Strip Storage::strip(Location location) const {
  const Column& column = model_.columns[location.column];
  std::byte* data = column.table == world_table ? reinterpret_cast<std::byte*>(cells_ + column.cell)
                                                : buffers_[location.column].data();
  if (data != nullptr) data += location.key * tables_[column.table].stride * size_of(column.element);
  return {data, column.element};
}

PartReader Storage::reader(const Part& part) const {
  PartReader reader{strip(part.value), std::nullopt, slot_by_handle(model_.columns[part.value.column].table)};
  if (part.present.column >= 0) reader.present = strip(part.present);
  return reader;
}

RowMap Storage::slot_by_handle(std::int32_t table) const {
  return {clustered(table) ? strip({model_.tables[table].slot_by_handle}).as<std::int32_t>() : nullptr};
}

RowMap Storage::handle_by_slot(std::int32_t table) const {
  return {clustered(table) ? strip({model_.tables[table].handle_by_slot}).as<std::int32_t>() : nullptr};
}

bool Storage::allocate(std::int32_t table, std::int64_t rows) {
  set_shape(table, rows, stride_for(rows));
  // A system may promise more memory than it has, and end the process when it is touched.
  const std::uint64_t needed = bytes_needed(table);
  if (needed > memory_left_) return false;
  memory_left_ -= needed;
  for (std::int32_t column = 0; column < model_.columns.count; ++column) {
    if (model_.columns[column].table == table && !allocate_column(column)) return false;
  }
  if (const Table& about = model_.tables[table]; about.home >= 0) {
    for (const std::int32_t column : {about.handle_by_slot, about.slot_by_handle}) {
      auto* map = strip({column}).as<std::int32_t>();
      std::iota(map, map + rows, 0);
    }
  }
  for (std::int32_t other = 0; other < model_.tables.count; ++other) {
    if (model_.tables[other].blocks_of == table && !allocate(other, (rows + block_rows - 1) / block_rows)) return false;
  }
  return true;
}

void Storage::swap(std::int32_t column, std::int32_t second) {
  const Column& about = model_.columns[column];
  if (about.table == world_table) {
    std::copy_n(cells_ + model_.columns[second].cell, about.keys, cells_ + about.cell);
    return;
  }
  std::swap(buffers_[column], buffers_[second]);
  publish(column);
  publish(second);
}

void Storage::release(std::int32_t column) {
  if (model_.columns[column].table == world_table) return;
  buffers_[column] = {};
  publish(column);
}

bool Storage::move_rows(std::int32_t table) {
  const Table& about = model_.tables[table];
  Shape& shape = tables_[table];
  shape.clustered = true;
  const std::int64_t rows = shape.rows;
  const auto* handles = strip({about.handle_by_slot}).as<std::int32_t>();
  if (std::is_sorted(handles, handles + rows)) return true;

  auto* slots = strip({about.slot_by_handle}).as<std::int32_t>();
  for (std::int32_t slot = 0; slot < rows; ++slot) slots[handles[slot]] = slot;

  const Buffer spare(rows * sizeof(Cell), 0);
  if (spare.data() == nullptr) return false;
  for (std::int32_t index = 0; index < model_.columns.count; ++index) {
    const Column& column = model_.columns[index];
    if (column.table != table || column.lifetime != Lifetime::State) continue;
    if (index == about.handle_by_slot || index == about.slot_by_handle) continue;
    for (std::int32_t key = 0; key < column.keys; ++key) {
      const Strip to = strip({index, key});
      const Strip from{spare.data(), column.element};
      if (to.data == nullptr) break;
      std::memcpy(from.data, to.data, rows * size_of(column.element));
      for (std::int64_t slot = 0; slot < rows; ++slot) to.set(slot, from.get(handles[slot]));
    }
  }
  return true;
}

void Storage::set_shape(std::int32_t table, std::int64_t rows, std::int64_t stride) {
  tables_[table] = {rows, stride};
  const Table& about = model_.tables[table];
  if (about.rows_cell >= 0) cells_[about.rows_cell].integer = rows;
  if (about.stride_cell >= 0) cells_[about.stride_cell].integer = stride;
}

std::uint64_t Storage::bytes_of(const Column& column) const {
  return static_cast<std::uint64_t>(tables_[column.table].stride) * column.keys * size_of(column.element);
}

std::uint64_t Storage::bytes_needed(std::int32_t table) const {
  const Table& about = model_.tables[table];
  std::vector<std::int32_t> touched;
  if (about.home >= 0) touched = {about.handle_by_slot, about.slot_by_handle};
  for (const Group& group : model_.groups) touched.insert(touched.end(), {group.begin, group.end, group.order});
  for (const Step& step : model_.tick) {
    if (step.action == Action::Swap) touched.push_back(step.other);
  }
  std::ranges::sort(touched);

  std::uint64_t bytes = about.home >= 0 ? rows(table) * sizeof(Cell) : 0;  // For moving rows.
  for (std::int32_t index = 0; index < model_.columns.count; ++index) {
    const Column& column = model_.columns[index];
    if (column.table != table) continue;
    if (column.lifetime == Lifetime::State || std::ranges::binary_search(touched, index)) bytes += bytes_of(column);
  }
  return bytes;
}

bool Storage::allocate_column(std::int32_t column) {
  const std::uint64_t bytes = bytes_of(model_.columns[column]);
  if (bytes > std::numeric_limits<std::size_t>::max() / 2) return false;
  buffers_[column] = Buffer(bytes, column);
  publish(column);
  return buffers_[column].data() != nullptr;
}

void Storage::publish(std::int32_t column) { cells_[model_.columns[column].cell].pointer = buffers_[column].data(); }

}  // namespace oikos::rt
