#include "runtime/sim/fault_message.h"

#include <string>

#include "runtime/sim/cell_text.h"
#include "runtime/sim/data/text.h"
#include "runtime/sim/names.h"
#include "runtime/sim/watch_path.h"

namespace oikos::sim {
namespace {

std::string cause_of(const rt::World& world, const rt::Fault& fault) {
  std::string text;
  auto shown = fault.shown.begin();
  for (const rt::MessagePiece& piece : world.model().sites[fault.site].message) {
    text += piece.text;
    if (piece.value < 0) continue;
    const rt::List<rt::Part> parts = world.model().values[piece.value].parts;
    for (const rt::Part& part : parts) {
      const bool keyed = *part.suffix != '\0';
      if (keyed) text.append(&part == parts.begin() ? "{" : ", ").append(part.suffix + 1).append(": ");
      if (const std::optional<rt::Cell>& cell = *shown++) {
        append_cell(text, world, part, *cell);
      } else {
        text += "none";
      }
      if (keyed && &part + 1 == parts.end()) text += '}';
    }
  }
  return text;
}

/// Such as "in `Nation[Gaul].revenue` ", with the names that --watch takes. Empty for a guard of the world's own.
std::string subject_of(const rt::World& world, const rt::Fault& fault) {
  const rt::Descriptor& model = world.model();
  const rt::Guard& guard = model.guards[fault.guard];
  const rt::Table& table = model.tables[guard.table];
  std::string row;
  if (guard.table != rt::world_table && table.blocks_of < 0) {
    row = row_path(table.name, world.keys().name_of(guard.table, fault.row));
  }
  const auto in = [](const std::string& path) { return path.empty() ? path : "in `" + printable(path) + "` "; };
  if (guard.value < 0 || model.values[guard.value].role == rt::Role::Hidden) return in(row);
  const rt::Value& value = model.values[guard.value];
  if (value.table == guard.table) return in(row.empty() ? value.name : row + "." + value.name);
  return in(value.name) + (row.empty() ? "" : "for `" + printable(row) + "` ");
}

}  // namespace

Message fault_message(const rt::World& world, const rt::Fault& fault, When when) {
  const rt::Site& site = world.model().sites[fault.site];
  const std::string moment = when == When::Start ? "at the start" : "at tick " + std::to_string(fault.tick);
  return {.text = cause_of(world, fault) + " (" + subject_of(world, fault) + moment + ")",
          .excerpts = {excerpt_of(site.place)},
          .hint = site.hint != nullptr ? site.hint : ""};
}

Message first_fault_message(const rt::World& world, When when) {
  const rt::Faults& faults = world.faults();
  Message message = fault_message(world, *faults.first, when);
  if (faults.count > 1) message.excerpts.front().label = "the first of " + std::to_string(faults.count) + " faults";
  return message;
}

}  // namespace oikos::sim
