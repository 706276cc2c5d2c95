#include "runtime/core/links.h"

namespace oikos::rt {

LinkEnds::LinkEnds(Storage& storage, const Roster& roster, std::int32_t index)
    : index(index),
      on_removal(storage.model().links[index].on_removal),
      acyclic(storage.model().links[index].acyclic),
      column(storage, storage.model().links[index].value),
      members(storage, roster, column, storage.model().links[index].group) {
  // Nothing can take the world with it.
  if (on_removal == OnRemoval::Cascade && column.table() == world_table) on_removal = OnRemoval::Refuse;
}

Links::Links(Storage& storage, const Roster& roster)
    : storage_(storage),
      groups_(storage.model().groups.count),
      from_(storage.model().tables.count),
      to_(storage.model().tables.count) {
  for (std::int32_t index = 0; index < storage.model().links.count; ++index) {
    LinkEnds& link = *links_.emplace_back(std::make_unique<LinkEnds>(storage, roster, index));
    if (const std::int32_t group = storage.model().links[index].group; group >= 0) groups_[group] = &link.members;
    from_[link.column.table()].push_back(&link);
    to_[link.column.parent()].push_back(&link);
  }
}

std::optional<std::int32_t> Links::cluster() {
  const Descriptor& model = storage_.model();
  for (std::int32_t table = 0; table < model.tables.count; ++table) {
    if (const auto failed = cluster_table(table)) return failed;
  }
  for (std::int32_t index = 0; index < model.groups.count; ++index) {
    if (model.tables[model.groups[index].table].home != index) group(index).build();
  }
  return std::nullopt;
}

/// Parents go first, since their slots decide their members'.
std::optional<std::int32_t> Links::cluster_table(std::int32_t table) {
  const std::int32_t home = storage_.model().tables[table].home;
  if (home < 0 || storage_.clustered(table)) return std::nullopt;
  if (const auto failed = cluster_table(storage_.model().groups[home].parent)) return failed;
  group(home).build_home();
  if (!storage_.move_rows(table)) return table;
  return std::nullopt;
}

}  // namespace oikos::rt
