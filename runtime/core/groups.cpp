#include "runtime/core/groups.h"

#include <algorithm>

namespace oikos::rt {
namespace {

std::int32_t* integers(const Storage& storage, std::int32_t column) {
  return storage.strip({column}).as<std::int32_t>();
}

/// A counting sort of the members' slots by their parent's slot, then by id.
void sort_members(Storage& storage, const Group& group, std::int32_t* order) {
  const PartReader link = storage.reader(storage.model().values[group.link_value].parts[0]);
  const RowMap parent_slot = storage.slot_by_handle(group.parent);
  const std::int64_t rows = storage.rows(group.table);
  const std::int64_t parents = storage.rows(group.parent);
  std::int32_t* begin = integers(storage, group.begin);
  std::int32_t* end = integers(storage, group.end);

  const auto for_each_member = [&](auto visit) {
    for (std::int64_t id = 0; id < rows; ++id) {
      // After a fault, a link into an empty table holds 0.
      if (const auto target = link[id]; target && target->integer < parents) visit(id, parent_slot(target->integer));
    }
  };

  std::fill_n(end, parents, 0);
  for_each_member([&](std::int64_t, std::int64_t parent) { ++end[parent]; });
  std::int32_t placed = 0;
  for (std::int64_t parent = 0; parent < parents; ++parent) {
    begin[parent] = placed;
    placed += end[parent];
    end[parent] = begin[parent];
  }
  for_each_member([&](std::int64_t id, std::int64_t parent) {
    order[end[parent]++] = static_cast<std::int32_t>(link.slot_of(id));
  });
}

/// Parents go first, since their slots decide their members'.
std::optional<std::int32_t> cluster_table(Storage& storage, std::int32_t table) {
  const Table& about = storage.model().tables[table];
  if (about.home < 0 || storage.clustered(table)) return std::nullopt;
  const Group& home = storage.model().groups[about.home];
  if (const auto failed = cluster_table(storage, home.parent)) return failed;
  sort_members(storage, home, integers(storage, about.handle_by_slot));
  if (!storage.move_rows(table)) return table;
  return std::nullopt;
}

}  // namespace

void build_group(Storage& storage, std::int32_t group) {
  const Group& about = storage.model().groups[group];
  const bool settled = storage.model().tables[about.table].home == group && storage.clustered(about.table);
  if (!settled) sort_members(storage, about, integers(storage, about.order));
}

std::optional<std::int32_t> cluster(Storage& storage) {
  const Descriptor& model = storage.model();
  for (std::int32_t table = 0; table < model.tables.count; ++table) {
    if (const auto failed = cluster_table(storage, table)) return failed;
  }
  for (std::int32_t group = 0; group < model.groups.count; ++group) build_group(storage, group);
  return std::nullopt;
}

}  // namespace oikos::rt
