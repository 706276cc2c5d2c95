#include "runtime/sim/params.h"

#include <algorithm>
#include <map>
#include <utility>

#include "runtime/sim/data/scalar.h"
#include "runtime/sim/data/text.h"
#include "runtime/sim/names.h"
#include "runtime/sim/watch_path.h"

namespace oikos::sim {
namespace {

struct Setting {
  std::string name;
  std::string_view text;

  [[noreturn]] void refuse(const std::string& why, std::string hint = {}) const {
    refuse_command("cannot set " + quote(name) + " to " + quote(text) + ": " + why, std::move(hint));
  }
};

std::int64_t read_enum_key(const rt::Enum& type, const Setting& setting) {
  const std::vector<std::string> keys(type.keys.begin(), type.keys.end());
  const std::string_view text = trim(setting.text);
  const auto found = std::ranges::find_if(
      keys, [&](const std::string& key) { return text == key || text == type.name + ("." + key); });
  if (found == keys.end()) setting.refuse("it is not a key of " + quote(type.name), suggest(text, keys));
  return found - keys.begin();
}

rt::Cell read_cell(const rt::Descriptor& model, const rt::Part& part, const Setting& setting, rt::TextList& texts) {
  const std::string_view text = trim(setting.text);
  switch (part.kind) {
    case rt::Kind::Real:
      if (const auto real = parse_real(text)) return {.real = *real};
      setting.refuse("it must be a number", "numbers look like `0.5`, `2_000_000`, `1e-9` and `12.5%`");
    case rt::Kind::Int:
      if (const auto integer = parse_int(text)) return {*integer};
      setting.refuse("it must be a whole number that fits in 64 bits");
    case rt::Kind::Bool:
      if (const auto truth = parse_bool(text)) return {*truth ? 1 : 0};
      setting.refuse("it must be `true` or `false`");
    case rt::Kind::Enum:
      return {read_enum_key(model.enums[part.target], setting)};
    default:
      if (find_bad_byte(setting.text) != std::string_view::npos) setting.refuse("it is not UTF-8 text");
      return {texts.add(setting.text)};
  }
}

rt::InputColumn read_column(const rt::Descriptor& model, std::int32_t value, std::int32_t part,
                            const Setting& setting) {
  const rt::Part& about = model.values[value].parts[part];
  rt::InputColumn column{value, part, {rt::Given::None}, {rt::Cell{}}};
  if (about.present.column >= 0 && trim(setting.text) == "none") return column;
  column.given[0] = rt::Given::Value;
  column.cells[0] = read_cell(model, about, setting, column.texts);
  return column;
}

[[noreturn]] void refuse_name(const rt::Descriptor& model, const std::string& name) {
  std::vector<std::string> params;
  for (const rt::Value& value : model.values) {
    if (value.role == rt::Role::Param) {
      add_names(params, value);
    } else if (value.table == rt::world_table && value.role == rt::Role::Field && is_within(name, value.name)) {
      throw Failure(ExitStatus::BadCommand, {{.text = quote(value.name) + " is not a param",
                                              .excerpts = {excerpt_of(value.place)},
                                              .hint = "only a `param` can be set; a start value may read one"}});
    }
  }
  refuse_command("the model has no param " + quote(name), suggest(name, params));
}

}  // namespace

rt::TableInput read_params(const rt::Descriptor& model, std::span<const std::string> settings) {
  std::map<std::pair<std::int32_t, std::int32_t>, rt::InputColumn> columns;
  for (const std::string& argument : settings) {
    const auto [path, text] = split_assignment(argument, "--set name=value");
    const Setting setting{parse_watch_path(path, {}).name, text};
    bool found = false;
    for (std::int32_t value = 0; value < model.values.count; ++value) {
      if (model.values[value].role != rt::Role::Param) continue;
      for (const std::int32_t part : parts_within(model.values[value], setting.name)) {
        columns[{value, part}] = read_column(model, value, part, setting);
        found = true;
      }
    }
    if (!found) refuse_name(model, setting.name);
  }

  rt::TableInput params{rt::world_table, 1};
  for (auto& [place, column] : columns) params.columns.push_back(std::move(column));
  return params;
}

}  // namespace oikos::sim
