#include "compiler/graph/layout.h"

#include <fmt/format.h>

#include "compiler/graph/changes.h"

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
    case Role::Tally:
      return rt::Role::Tally;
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

Layout::Layout(const model::Model& model, const model::Changes& changes, const std::vector<int>& homes, Graph& graph)
    : model_(model), schema_(graph.schema) {
  for (int entity = 0; entity < std::ssize(model.entities); ++entity) add_table(entity, changes);
  model::Changes by_rules;
  for (const model::Rule& rule : model.rules) {
    for (const int exchange : rule.exchanges) by_rules.add(model.exchanges[exchange].changes);
  }
  for (int index = 0; index < std::ssize(model.values); ++index) {
    const model::Value& value = model.values[index];
    declare(value);
    if (!value.stored()) continue;
    allocate(index, value, value.role == Role::Rows ? rt::Source::Flow : rt::Source::State);
    const bool commanded = changes.values.contains(index) && value.role != Role::Param;
    const bool renumbered = value.role == Role::Link && changes.removed.contains(value.type.core().index);
    const bool ruled = renumbered || by_rules.values.contains(index);
    for (const Keys& keys : storage_[index].keys) {
      schema_.notes[keys.column].commanded = commanded;
      schema_.notes[keys.column].ruled = ruled;
    }
  }
  for (const model::Value& value : model.values) {
    if (value.role == Role::Many && !groups_.contains(value.target)) add_group(value.target);
    if (value.role != Role::Next) continue;
    for (const Keys& keys : storage_[value.target].keys) schema_.notes[keys.column].latched = true;
  }
  for (int index = 0; index < std::ssize(model.values); ++index) {
    if (model.values[index].role == Role::Link) add_link(index);
  }
  for (int entity = 0; entity < std::ssize(model.entities); ++entity) add_listing(entity);
  for (const int link : homes) {
    graph.sum_groups.push_back(link >= 0 ? groups_[link] : -1);
    if (link < 0 || disturbs(model, changes, link)) continue;
    const int table = model.values[link].entity;
    schema_.tables[table].home = groups_[link];
    schema_.groups[groups_[link]].in_flow = true;
    schema_.tables[table].handle_by_slot =
        schema_.add_column("handles", table, 1, rt::Element::I32, rt::Lifetime::Scratch);
    schema_.tables[table].slot_by_handle =
        schema_.add_column("slots", table, 1, rt::Element::I32, rt::Lifetime::Scratch);
  }
}

void Layout::add_table(int entity, const model::Changes& changes) {
  const model::Entity& declared = model_.entities[entity];
  const bool mortal = changes.removed.contains(entity);
  rt::Table& table =
      schema_.tables[schema_.add_table(declared.name, declared.span, mortal || changes.born.contains(entity))];
  table.rows_value = declared.rows;
  table.key = schema_.keep(declared.key);
  if (declared.was) table.was = schema_.keep(*declared.was);
  if (declared.file) table.data.path = schema_.keep(*declared.file);
  if (declared.grid) std::tie(table.width, table.height) = std::pair(declared.grid->width, declared.grid->height);
  if (entity == model::world) return;
  table.sparse_cell = schema_.cells++;
  table.ids = schema_.add_column("ids", entity, 1, rt::Element::I64, rt::Lifetime::Scratch);
  if (!mortal) return;
  table.dead = schema_.add_column("dead", entity, 1, rt::Element::U8, rt::Lifetime::Scratch);
  table.live = schema_.add_column("live", entity, 1, rt::Element::I32, rt::Lifetime::Scratch);
}

void Layout::add_listing(int entity) {
  std::vector<rt::Location> listed;
  for (const int field : model_.entities[entity].listed) {
    for (const Keys& keys : storage_[field].keys) listed.push_back({keys.column, keys.first});
  }
  if (listed.empty()) return;
  schema_.tables[entity].listed = schema_.keep(std::move(listed));
  schema_.tables[entity].listing_cell = schema_.cells++;
}

void Layout::declare(const model::Value& value) {
  const auto keep = [&](const std::optional<std::string>& text) { return text ? schema_.keep(*text) : nullptr; };
  schema_.values.push_back({schema_.keep(value.name),
                            keep(value.was),
                            keep(value.header),
                            schema_.place(value.span),
                            value.entity,
                            role_of(value),
                            rt::Source::None,
                            {},
                            {}});
  storage_.emplace_back();
}

// The leaves that have one type of element share a column, so that a key can be picked by arithmetic.
void Layout::allocate(int index, const model::Value& value, rt::Source source) {
  Storage& storage = storage_[index];
  storage.leaves = leaves_of(model_, value.type);
  const int ring = value.delay > 1 ? value.delay + 1 : 1;
  if (storage.leaves.size() * ring > max_delayed_scalars) {
    throw TooLarge{fmt::format("the delay into `{}` would hold more than {} numbers", value.name, max_delayed_scalars)};
  }
  const rt::Lifetime lifetime = value.stored() ? rt::Lifetime::State : rt::Lifetime::Scratch;
  std::map<rt::Element, Keys> next;
  for (const Leaf& leaf : storage.leaves) next[element_of(model_, leaf)].first += ring;
  for (auto& [element, keys] : next) {
    keys = {schema_.add_column(value.name, value.entity, keys.first, element, lifetime), 0, 1, ring};
  }
  for (const Leaf& leaf : storage.leaves) {
    storage.keys.push_back(next[element_of(model_, leaf)]);
    next[element_of(model_, leaf)].first += ring;
  }
  if (source == rt::Source::State) {
    const int count = static_cast<int>(storage.leaves.size());
    const int column =
        schema_.add_column("given " + value.name, value.entity, count, rt::Element::U8, rt::Lifetime::Start);
    for (int leaf = 0; leaf < count; ++leaf) storage.given.push_back({column, leaf});
  }
  schema_.values[index].source = source;
  describe(index, value);
}

void Layout::describe(int index, const model::Value& value) {
  const Storage& storage = storage_[index];
  const bool given = !storage.given.empty();
  std::vector<rt::Part> parts;
  for (std::size_t i = 0; i < storage.leaves.size(); ++i) {
    const Leaf& leaf = storage.leaves[i];
    if (leaf.is_presence()) continue;
    const char* suffix = schema_.keep(leaf.suffix);
    const rt::List<std::int32_t> path = schema_.keep(leaf.path);
    for (int turn = 0; turn < storage.keys[i].count; ++turn) {
      const auto location = [&](const Keys& keys) { return rt::Location{keys.column, keys.first + turn}; };
      parts.push_back(
          {.suffix = suffix,
           .path = path,
           .turn = value.delay > 1 ? turn : -1,
           .kind = tag_of(leaf.kind, leaf.index).kind,
           .required = given && value.definition == nullptr && leaf.presence < 0 && value.role != Role::Tally,
           .target = leaf.index,
           .value = location(storage.keys[i]),
           .present = leaf.presence >= 0 ? location(storage.keys[leaf.presence]) : rt::Location{},
           .given = given ? rt::Location{storage.given[i].column, storage.given[i].first} : rt::Location{},
           .old_suffix = leaf.old_suffix != leaf.suffix ? schema_.keep(leaf.old_suffix) : nullptr});
    }
  }
  schema_.values[index].parts = schema_.keep(std::move(parts));
}

const Storage& Layout::record(int value, rt::Source source) {
  if (schema_.values[value].source == rt::Source::None) allocate(value, model_.values[value], source);
  return storage_[value];
}

int Layout::add_parcel(const std::string& name, const model::Type& type, Span span) {
  const model::Value parcel{name, span, model::world, Role::Hidden, type};
  const int index = static_cast<int>(storage_.size());
  declare(parcel);
  allocate(index, parcel, rt::Source::Flow);
  return index;
}

void Layout::add_group(int link) {
  const model::Value& value = model_.values[link];
  const int parent = value.type.core().index;
  const int group = groups_[link] = static_cast<int>(schema_.groups.size());
  const auto column = [&](int owner) {
    const int added = schema_.add_column("group of " + value.name, owner, 1, rt::Element::I32, rt::Lifetime::Scratch);
    schema_.notes[added].group = group;
    return added;
  };
  schema_.groups.push_back(
      {value.entity, parent, link, column(parent), column(parent), column(value.entity), schema_.cells++, false});
}

void Layout::add_link(int link) {
  const model::Value& value = model_.values[link];
  const auto group = groups_.find(link);
  if (group != groups_.end())
    schema_.groups[group->second].latched = schema_.notes[storage_[link].keys[0].column].latched;
  const rt::OnRemoval on_removal = value.cascade                   ? rt::OnRemoval::Cascade
                                   : value.type.is(Kind::Optional) ? rt::OnRemoval::Clear
                                                                   : rt::OnRemoval::Refuse;
  links_[link] = static_cast<int>(schema_.links.size());
  schema_.links.push_back({link, group != groups_.end() ? group->second : -1, on_removal, value.acyclic});
}

}  // namespace oikos::graph
