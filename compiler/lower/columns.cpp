#include "compiler/lower/columns.h"

#include <algorithm>

namespace oikos::lower {

using enum ir::Arithmetic;
using ir::Scalar;
using ir::Value;

Value Columns::cell(int number) {
  return b_.load({Scalar::Int}, rt::Element::I64, b_.parameter(0), b_.integer(number));
}

Value Columns::slots(Rows rows) { return rows.run ? b_.compute(Add, {rows.slots, b_.iota()}) : rows.slots; }

Value Columns::pointer(const rt::Column& column) {
  if (column.table == rt::world_table) return b_.parameter(0);
  return b_.load({Scalar::Pointer}, rt::Element::I64, b_.parameter(0), b_.integer(column.cell));
}

Value Columns::offset(graph::Keys keys, Value slot, std::optional<Value> index) {
  const rt::Column& column = graph_.schema.columns[keys.column];
  const bool in_cells = column.table == rt::world_table;
  Value key = b_.integer(keys.first + (in_cells ? column.cell : 0));
  if (index) key = b_.compute(Add, {key, b_.compute(Multiply, {*index, b_.integer(keys.step)})});
  if (in_cells) return key;
  return b_.compute(Add, {b_.compute(Multiply, {key, cell(graph_.schema.tables[column.table].stride_cell)}), slot});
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
    return b_.load({type, static_cast<std::uint8_t>(b_.width())}, column.element, pointer(column),
                   offset(keys, rows.slots, index));
  }
  return b_.gather(column.element, pointer(column), offset(keys, slots(rows), index));
}

Value Columns::load_across(graph::Keys keys, Value index) {
  const ir::Type type{Scalar::Real, static_cast<std::uint8_t>(b_.width())};
  return b_.load(type, rt::Element::F64, b_.parameter(0), offset(keys, b_.integer(0), index));
}

Write Columns::write(graph::Keys keys, Rows rows, Value value, std::optional<Value> index) {
  const rt::Column& column = graph_.schema.columns[keys.column];
  if (b_.type(value).scalar == Scalar::Bool) value = b_.compute(Select, {value, b_.integer(1), b_.integer(0)});
  return {column.element, pointer(column), offset(keys, rows.slots, index), rows.run ? b_.splat(value) : value};
}

}  // namespace oikos::lower
