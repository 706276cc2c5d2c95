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
      if (const auto& [cell, row_name] = *shown++; !cell) {
        text += "none";
      } else if (part.kind == rt::Kind::Row) {
        text += row_name;
      } else {
        append_cell(text, world, part, *cell);
      }
      if (keyed && &part + 1 == parts.end()) text += '}';
    }
  }
  return text;
}

std::string phrase(const std::string& word, const std::string& name) {
  return name.empty() ? name : word + " `" + printable(name) + "` ";
}

/// Such as "in `Nation[Gaul].revenue` ", with the names that --watch takes, or "in `buy` for `Player[3]` ". Empty for
/// a guard of the world's own.
std::string subject_of(const rt::Descriptor& model, const rt::Fault& fault) {
  if (fault.guard < 0) return "";
  const rt::Guard& guard = model.guards[fault.guard];
  const rt::Table& table = model.tables[guard.table];
  const bool of_entity = guard.table != rt::world_table && table.blocks_of < 0;
  const std::string row = of_entity ? row_path(table.name, fault.row_name) : "";
  const std::string exchange = guard.exchange >= 0 ? model.exchanges[guard.exchange] : "";
  if (guard.value < 0 || model.values[guard.value].role == rt::Role::Hidden) {
    return phrase("in", exchange) + phrase(exchange.empty() ? "in" : "for", row);
  }
  const rt::Value& value = model.values[guard.value];
  const std::string place = value.table == guard.table ? phrase("in", row.empty() ? value.name : row + "." + value.name)
                                                       : phrase("in", value.name) + phrase("for", row);
  return place + phrase("during", exchange);
}

std::string moment_of(const rt::Fault& fault, When when) {
  if (when == When::Tick) return "at tick " + std::to_string(fault.tick);
  return when == When::Start ? "at the start" : "on loading";
}

}  // namespace

Message fault_message(const rt::World& world, const rt::Fault& fault, When when) {
  const rt::Site& site = world.model().sites[fault.site];
  return {.text = cause_of(world, fault) + " (" + subject_of(world.model(), fault) + moment_of(fault, when) + ")",
          .excerpts = {excerpt_of(site.place)},
          .hint = site.hint != nullptr ? site.hint : ""};
}

Message failure_message(const rt::World& world, const rt::ScriptFailure& failure) {
  if (!failure.cause) return fault_message(world, failure.step, When::Tick);
  Message message = fault_message(world, *failure.cause, When::Tick);
  if (failure.cause->site == failure.step.site) return message;
  if (const std::string step = cause_of(world, failure.step); !step.empty()) message.text.insert(0, step + ": ");

  const Excerpt step = excerpt_of(world.model().sites[failure.step.site].place);
  Excerpt& cause = message.excerpts.front();
  if (cause.file == step.file && cause.line == step.line && cause.column == step.column) return message;
  cause.label = "because of this";
  message.excerpts.insert(message.excerpts.begin(), step);
  return message;
}

Message first_fault_message(const rt::World& world, When when) {
  const rt::Faults& faults = world.faults();
  Message message = fault_message(world, *faults.first, when);
  if (faults.count > 1) message.excerpts.front().label = "the first of " + std::to_string(faults.count) + " faults";
  return message;
}

}  // namespace oikos::sim
