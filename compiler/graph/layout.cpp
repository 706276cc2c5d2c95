#include "compiler/graph/layout.h"

#include <fmt/format.h>

namespace oikos::graph {
namespace {

using model::Kind;
using model::Role;

constexpr std::size_t max_delayed_scalars = 1'000'000;

rt::Element element_of(const model::Model& model, const Leaf& leaf) {
  if (leaf.kind == Kind::Real) return rt::Element::F64;
  if (leaf.kind == Kind::Int) return rt::Element::I64;
  const bool small =
      leaf.scalar() == ir::Scalar::Bool || (leaf.kind == Kind::Enum && model.enums[leaf.index].keys.size() <= 256);
  return small ? rt::Element::U8 : rt::Element::I32;
}

rt::Kind kind_of(const Leaf& leaf) {
  static const std::map<Kind, rt::Kind> kinds{{Kind::Real, rt::Kind::Real}, {Kind::Int, rt::Kind::Int},
                                              {Kind::Bool, rt::Kind::Bool}, {Kind::Text, rt::Kind::Text},
                                              {Kind::Enum, rt::Kind::Enum}, {Kind::Row, rt::Kind::Row}};
  return kinds.at(leaf.kind);
}

rt::Role role_of(const model::Value& value) {
  switch (value.role) {
    case Role::Param:
      return rt::Role::Param;
    case Role::Const:
    case Role::State:
    case Role::Link:
    case Role::Key:
      return rt::Role::Field;
    case Role::Memory:
      return rt::Role::Memory;
    case Role::Out:
      return rt::Role::Out;
    case Role::Let:
    case Role::In:
    case Role::Port:
      return value.type.is(Kind::Array) ? rt::Role::Hidden : rt::Role::Inner;
    default:
      return rt::Role::Hidden;
  }
}

}  // namespace

Layout::Layout(const model::Model& model, const std::vector<int>& homes, Schema& schema)
    : model_(model), schema_(schema), storage_(model.values.size()) {
  for (const model::Entity& entity : model.entities) {
    rt::Table& table = schema.tables[schema.add_table(entity.name, entity.span)];
    table.rows_value = entity.rows;
    table.key_value = entity.key;
    if (entity.file) table.data.path = schema.keep(*entity.file);
  }
  for (int index = 0; index < std::ssize(model.values); ++index) {
    const model::Value& value = model.values[index];
    schema.values.push_back({schema.keep(value.name),
                             value.header ? schema.keep(*value.header) : nullptr,
                             schema.place(value.span),
                             value.entity,
                             role_of(value),
                             rt::Source::None,
                             {},
                             {}});
    if (!value.stored()) continue;
    allocate(index, rt::Lifetime::State);
    describe(index, value.role == Role::Rows ? rt::Source::Flow : rt::Source::State);
  }
  for (const model::Value& value : model.values) {
    if (value.role != Role::Many || groups_.contains(value.target)) continue;
    add_group(value.target, homes[model.values[value.target].entity] == value.target);
  }
}

// The leaves that have one type of element share a column, so that a key can be picked by arithmetic.
void Layout::allocate(int index, rt::Lifetime lifetime) {
  const model::Value& value = model_.values[index];
  Storage& storage = storage_[index];
  storage.leaves = leaves_of(model_, value.type);
  const int ring = value.delay > 1 ? value.delay + 1 : 1;
  if (storage.leaves.size() * ring > max_delayed_scalars) {
    throw TooLarge{fmt::format("the delay into `{}` would hold more than {} numbers", value.name, max_delayed_scalars)};
  }
  std::map<rt::Element, Keys> next;
  for (const Leaf& leaf : storage.leaves) next[element_of(model_, leaf)].first += ring;
  for (auto& [element, keys] : next)
    keys = {schema_.add_column(value.name, value.entity, keys.first, element, lifetime), 0, 1, ring};
  for (const Leaf& leaf : storage.leaves) {
    storage.keys.push_back(next[element_of(model_, leaf)]);
    next[element_of(model_, leaf)].first += ring;
  }
  if (value.role != Role::Param && (value.entity == model::world || role_of(value) != rt::Role::Field)) return;
  const int count = static_cast<int>(storage.leaves.size());
  const int column =
      schema_.add_column("given " + value.name, value.entity, count, rt::Element::U8, rt::Lifetime::Start);
  for (int leaf = 0; leaf < count; ++leaf) storage.given.push_back({column, leaf});
}

void Layout::describe(int index, rt::Source source) {
  const Storage& storage = storage_[index];
  std::vector<rt::Part> parts;
  for (std::size_t i = 0; i < storage.leaves.size(); ++i) {
    const Leaf& leaf = storage.leaves[i];
    for (int turn = 0; turn < storage.keys[i].count && !leaf.is_presence(); ++turn) {
      const auto location = [&](const Keys& keys) { return rt::Location{keys.column, keys.first + turn}; };
      const bool given = !storage.given.empty();
      parts.push_back(
          {.suffix = schema_.keep(storage.keys[i].count > 1 ? fmt::format("{}@{}", leaf.suffix, turn) : leaf.suffix),
           .kind = kind_of(leaf),
           .required = given && model_.values[index].definition == nullptr && leaf.presence < 0,
           .target = leaf.index,
           .value = location(storage.keys[i]),
           .present = leaf.presence >= 0 ? location(storage.keys[leaf.presence]) : rt::Location{},
           .given = given ? location(storage.given[i]) : rt::Location{}});
    }
  }
  schema_.values[index].parts = schema_.keep(std::move(parts));
  schema_.values[index].source = source;
}

const Storage& Layout::record(int value, rt::Source source) {
  if (schema_.values[value].source == rt::Source::None) {
    allocate(value, rt::Lifetime::Scratch);
    describe(value, source);
  }
  return storage_[value];
}

void Layout::add_group(int link, bool home) {
  const int table = model_.values[link].entity;
  const int parent = model_.values[link].type.core().index;
  const auto column = [&](int owner) {
    return schema_.add_column("group of " + model_.values[link].name, owner, 1, rt::Element::I32,
                              rt::Lifetime::Scratch);
  };
  groups_[link] = static_cast<int>(schema_.groups.size());
  schema_.groups.push_back({table, parent, link, column(parent), column(parent), column(table)});
  if (!home) return;
  schema_.tables[table].home = groups_[link];
  schema_.tables[table].handle_by_slot = column(table);
  schema_.tables[table].slot_by_handle = column(table);
}

}  // namespace oikos::graph
