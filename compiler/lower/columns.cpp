#include "compiler/lower/columns.h"

#include <algorithm>

namespace oikos::lower {

using enum ir::Arithmetic;
using ir::Scalar;
using ir::Value;

Value narrow(ir::Builder& b, Value value) { return b.compute(And, {value, b.integer(UINT32_MAX)}); }

// Any other load may be shared, or lifted out of a loop.
bool Columns::in_order(bool commanded) const {
  return when_ == schedule::When::Script || (when_ == schedule::When::Act && commanded);
}

bool Columns::moves(int column) const {
  return graph_.schema.churns(graph_.schema.columns[column].table) || graph_.schema.notes[column].group >= 0;
}

Value Columns::read(Scalar type, rt::Element element, Value pointer, Value index, bool commanded) {
  if (in_order(commanded)) return b_.fetch({type}, element, pointer, index);
  return type == Scalar::Pointer ? b_.load({type}, element, pointer, index) : b_.gather(element, pointer, index);
}

Value Columns::cell(int number, bool commanded) {
  return read(Scalar::Int, rt::Element::I64, b_.parameter(0), b_.integer(number), commanded);
}

Value Columns::slots(Rows rows) { return rows.run ? b_.compute(Add, {rows.slots, b_.iota()}) : rows.slots; }

Value Columns::pointer(int column) {
  const rt::Column& about = graph_.schema.columns[column];
  if (about.table == rt::world_table) return b_.parameter(0);
  return read(Scalar::Pointer, rt::Element::I64, b_.parameter(0), b_.integer(about.cell), moves(column));
}

Value Columns::offset(graph::Keys keys, Value slot, std::optional<Value> index) {
  const rt::Column& column = graph_.schema.columns[keys.column];
  const bool in_cells = column.table == rt::world_table;
  Value key = b_.integer(keys.first + (in_cells ? column.cell : 0));
  if (index) key = b_.compute(Add, {key, b_.compute(Multiply, {*index, b_.integer(keys.step)})});
  if (in_cells) return key;
  const Value stride = cell(graph_.schema.tables[column.table].stride_cell, graph_.schema.churns(column.table));
  const Value start = b_.is_vector(key) ? b_.compute(Multiply, {narrow(b_, key), narrow(b_, stride)})
                                        : b_.compute(Multiply, {key, stride});
  return b_.compute(Add, {start, slot});
}

bool Columns::can_permute(int count, Value index) const {
  return graph_.optimisations.permute && b_.is_vector(index) && count <= b_.width();
}

Value Columns::permute(int count, const std::function<Value(int)>& option, Value index) {
  std::vector<Value> lanes;
  lanes.reserve(b_.width());
  for (int lane = 0; lane < b_.width(); ++lane) lanes.push_back(option(std::min(lane, count - 1)));
  return b_.permute(b_.pack(std::move(lanes)), index);
}

Value Columns::load(Scalar type, graph::Keys keys, Rows rows, std::optional<Value> index) {
  if (type == Scalar::Bool) return b_.compute(NotEqual, {load(Scalar::Int, keys, rows, index), b_.integer(0)});
  const rt::Column& column = graph_.schema.columns[keys.column];
  if (index && !rows.run && !b_.is_vector(rows.slots) && can_permute(keys.count, *index)) {
    return permute(keys.count, [&](int key) { return load(type, keys, rows, b_.integer(key)); }, *index);
  }
  if (rows.run && !(index && b_.is_vector(*index))) {
    return b_.load({type, static_cast<std::uint8_t>(b_.width())}, column.element, pointer(keys.column),
                   offset(keys, rows.slots, index), ahead_ * static_cast<std::int64_t>(rt::size_of(column.element)));
  }
  const Value base = pointer(keys.column);
  return read(type, column.element, base, offset(keys, slots(rows), index),
              moves(keys.column) || graph_.schema.notes[keys.column].commanded);
}

void Columns::prefetch(graph::Keys keys, Value slot) {
  const Value base = pointer(keys.column);
  b_.prefetch(graph_.schema.columns[keys.column].element, base, offset(keys, slot, {}));
}

Value Columns::load_across(graph::Keys keys, Value index) {
  const ir::Type type{Scalar::Real, static_cast<std::uint8_t>(b_.width())};
  return b_.load(type, rt::Element::F64, b_.parameter(0), offset(keys, b_.integer(0), index));
}

Write Columns::write(graph::Keys keys, Rows rows, Value value, std::optional<Value> index) {
  const rt::Column& column = graph_.schema.columns[keys.column];
  if (b_.type(value).scalar == Scalar::Bool) value = b_.compute(Select, {value, b_.integer(1), b_.integer(0)});
  return {column.element, pointer(keys.column), offset(keys, rows.slots, index), rows.run ? b_.splat(value) : value};
}

}  // namespace oikos::lower
