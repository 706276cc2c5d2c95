#include "runtime/sim/selection.h"

#include <algorithm>
#include <utility>

#include "runtime/sim/data/text.h"
#include "runtime/sim/names.h"

namespace oikos::sim {
namespace {

/// `Nation[Gaul].revenue` with a misspelt entity has been read as one long name of the world's.
void refuse_misspelt_entity(const rt::Descriptor& model, std::string_view text) {
  const std::string_view head = trim(text.substr(0, text.find_first_of(".[")));
  const bool of_world = std::ranges::any_of(model.values, [&](const rt::Value& value) {
    return value.table == rt::world_table && is_within(value.name, head);
  });
  if (!of_world && closest_name(head, entity_names(model))) find_entity(model, head);
}

Watched find_value(const rt::Descriptor& model, std::string_view text) {
  WatchPath path = parse_watch_path(text, entity_names(model));
  const std::int32_t table = path.table.empty() ? rt::world_table : find_entity(model, path.table);
  const auto visible = [&](const rt::Value& value) {
    return value.table == table && value.role != rt::Role::Hidden && value.role != rt::Role::Memory;
  };
  for (std::int32_t index = 0; index < model.values.count; ++index) {
    if (!visible(model.values[index])) continue;
    std::vector<std::int32_t> parts = parts_within(model.values[index], path.name);
    if (!parts.empty()) return {std::move(path), index, std::move(parts)};
  }

  std::vector<std::string> names;
  for (const rt::Value& value : model.values) {
    if (!visible(value)) continue;
    if (value.source == rt::Source::None && path.selects(value.name)) {
      throw Failure(ExitStatus::BadCommand,
                    {{.text = "cannot watch " + quote(text) + ": a built simulator holds only state and outs",
                      .excerpts = {excerpt_of(value.place)},
                      .hint = "make it an `out` and build again, or watch it with `oikos run`"}});
    }
    add_names(names, value);
  }
  if (path.table.empty()) refuse_misspelt_entity(model, text);
  refuse_command((path.table.empty() ? "the model" : quote(path.table)) + " has no value " + quote(path.name),
                 suggest(path.name, names));
}

std::int64_t find_row(const rt::World& world, std::int32_t table, const WatchPath& path) {
  const rt::Keys& keys = world.keys();
  return path.rows == WatchPath::Rows::Key ? keys.find_key(table, path.row) : keys.find_key_or_id(table, path.row);
}

void check_row(const rt::World& world, std::int32_t table, const WatchPath& path) {
  const rt::Keys& keys = world.keys();
  const bool changes = world.model().tables[table].version_cell >= 0;
  if (find_row(world, table, path) >= 0 || (changes && keys.could_name(table, path.row))) return;

  const std::string text = quote(path.table) + " has no row " + quote(path.row);
  if (world.model().tables[table].key.count == 0 && world.rows(table) > 0) {
    refuse_command(text, "it has no key, and its ids run from " + std::to_string(world.id(table, 0)) + " to " +
                             std::to_string(world.id(table, world.rows(table) - 1)));
  }
  std::vector<std::string> names(world.rows(table));
  for (std::int64_t row = 0; row < world.rows(table); ++row) names[row] = keys.name_of(table, row);
  refuse_command(text, suggest(path.row, names));
}

}  // namespace

std::vector<Watched> find_watched(const rt::Descriptor& model, std::span<const std::string> paths) {
  std::vector<Watched> watched;
  for (const std::string& path : paths) watched.push_back(find_value(model, path));
  if (!paths.empty()) return watched;
  for (std::int32_t index = 0; index < model.values.count; ++index) {
    const rt::Value& value = model.values[index];
    if (value.table != rt::world_table || value.role != rt::Role::Out) continue;
    watched.push_back({{}, index, parts_within(value, value.name)});
  }
  return watched;
}

Selection::Selection(const rt::World& world, std::vector<Watched> watched)
    : world_(world), watched_(std::move(watched)), concerns_(world.model().values.count) {
  for (const Watched& each : watched_) add_uses(each.value);
  for (std::int32_t index = 0; index < std::ssize(watched_); ++index) {
    const Watched& each = watched_[index];
    const rt::Value& value = world.model().values[each.value];
    needs_watch_phase_ = needs_watch_phase_ || value.source == rt::Source::Watch;
    if (each.path.rows == WatchPath::Rows::World || each.path.rows == WatchPath::Rows::All) {
      concerns_[each.value].all_rows = true;
      for (std::int32_t row = 0; row < world.rows(value.table); ++row) {
        add_row({index, row, world.id(value.table, row), world.keys().name_of(value.table, row)});
      }
    } else {
      check_row(world, value.table, each.path);
      concerns_[each.value].rows.push_back(static_cast<std::int32_t>(rows_.size()));
      add_row({index, -1, -1, each.path.row});
    }
  }
  cells_.resize(columns_.size());
  find_rows();
}

std::string Selection::name(std::size_t column) const {
  const Row& row = rows_[columns_[column].row];
  const Watched& watched = watched_[row.watched];
  std::string name = std::string(world_.model().values[watched.value].name) + part(column).suffix;
  if (watched.path.rows == WatchPath::Rows::World) return name;
  return row_path(watched.path.table, row.name) + "." + name;
}

void Selection::find_rows() {
  for (Row& row : rows_) {
    const Watched& watched = watched_[row.watched];
    const std::int32_t table = world_.model().values[watched.value].table;
    if (table == rt::world_table) continue;
    row.handle = row.id >= 0 ? world_.roster().find(table, row.id) : find_row(world_, table, watched.path);
  }
}

void Selection::record(rt::Source source) {
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    const Column& column = columns_[index];
    if (column.source != source) continue;
    const std::int32_t handle = rows_[column.row].handle;
    cells_[index] = handle >= 0 ? world_.reader(*column.part)[handle] : std::nullopt;
  }
}

bool Selection::affected_by(const rt::Guard& guard, std::int64_t row) const {
  if (guard.value < 0) return false;
  const Concern& concern = concerns_[guard.value];
  if (concern.all_rows) return true;
  const bool own_table = guard.table == world_.model().values[guard.value].table;
  return std::ranges::any_of(concern.rows, [&](std::int32_t selected) {
    return own_table ? rows_[selected].handle == row : rows_[selected].handle >= 0;
  });
}

void Selection::add_row(Row row) {
  const Watched& watched = watched_[row.watched];
  const rt::Value& value = world_.model().values[watched.value];
  for (const std::int32_t part : watched.parts) {
    columns_.push_back({&value.parts[part], static_cast<std::int32_t>(rows_.size()), value.source});
  }
  rows_.push_back(std::move(row));
}

void Selection::add_uses(std::int32_t value) {
  for (std::vector<std::int32_t> pending{value}; !pending.empty();) {
    const rt::List<std::int32_t> uses = world_.model().values[pending.back()].uses;
    pending.pop_back();
    for (const std::int32_t used : uses) {
      if (!std::exchange(concerns_[used].all_rows, true)) pending.push_back(used);
    }
  }
}

}  // namespace oikos::sim
