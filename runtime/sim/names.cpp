#include "runtime/sim/names.h"

#include "runtime/sim/data/names.h"
#include "runtime/sim/data/text.h"

namespace oikos::sim {
namespace {

bool is_entity(const rt::Descriptor& model, std::int32_t table) {
  return table != rt::world_table && model.tables[table].blocks_of < 0;
}

}  // namespace

void refuse_command(std::string text, std::string hint) {
  throw Failure(ExitStatus::BadCommand, {{.text = std::move(text), .hint = std::move(hint)}});
}

std::string suggest(std::string_view name, std::span<const std::string> names) {
  if (names.empty()) return "there are none";
  const std::string closest = csv::suggest(name, names);
  return closest.empty() ? "choose from " + csv::list_names(names) : closest;
}

std::pair<std::string_view, std::string_view> split_assignment(std::string_view text, std::string_view form) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) refuse_command(quote(text) + " has no `=`", "write " + quote(form));
  return {trim(text.substr(0, equals)), text.substr(equals + 1)};
}

bool is_within(std::string_view name, std::string_view whole) {
  return name.starts_with(whole) && (name.size() == whole.size() || name[whole.size()] == '.');
}

std::vector<std::string> entity_names(const rt::Descriptor& model) {
  std::vector<std::string> names;
  for (std::int32_t table = 0; table < model.tables.count; ++table) {
    if (is_entity(model, table)) names.emplace_back(model.tables[table].name);
  }
  return names;
}

std::int32_t find_entity(const rt::Descriptor& model, std::string_view name) {
  for (std::int32_t table = 0; table < model.tables.count; ++table) {
    if (is_entity(model, table) && model.tables[table].name == name) return table;
  }
  refuse_command("the model has no entity " + quote(name), suggest(name, entity_names(model)));
}

std::vector<std::int32_t> parts_within(const rt::Value& value, std::string_view name) {
  std::vector<std::int32_t> parts;
  if (!is_within(name, value.name)) return parts;
  name.remove_prefix(std::string_view(value.name).size());
  for (std::int32_t part = 0; part < value.parts.count; ++part) {
    // A key from a file may itself hold a dot, so a whole match hides the rest.
    if (value.parts[part].suffix == name) return {part};
    if (is_within(value.parts[part].suffix, name)) parts.push_back(part);
  }
  return parts;
}

void add_names(std::vector<std::string>& names, const rt::Value& value) {
  names.emplace_back(value.name);
  for (const rt::Part& part : value.parts) {
    if (*part.suffix != '\0') names.push_back(std::string(value.name) + part.suffix);
  }
}

Excerpt excerpt_of(const rt::Place& place) {
  if (place.file == nullptr) return {};
  return {place.file, place.line, place.column, place.length, place.line_text != nullptr ? place.line_text : ""};
}

}  // namespace oikos::sim
