#include "runtime/sim/params.h"

#include <map>
#include <utility>

#include "runtime/sim/data/text.h"
#include "runtime/sim/names.h"
#include "runtime/sim/typed_value.h"
#include "runtime/sim/watch_path.h"

namespace oikos::sim {
namespace {

struct Setting {
  std::string name;
  std::string_view text;
};

rt::InputColumn read_column(const rt::Descriptor& model, std::int32_t value, std::int32_t part,
                            const Setting& setting) {
  const rt::Part& about = model.values[value].parts[part];
  rt::InputColumn column{value, part, {rt::Given::None}, {rt::Cell{}}};
  if (about.present.column >= 0 && trim(setting.text) == "none") return column;
  column.given[0] = rt::Given::Value;
  const std::string failure = "cannot set " + quote(setting.name) + " to " + quote(setting.text);
  column.cells[0] = read_typed(model, {about.kind, about.target}, setting.text, failure);
  if (about.kind == rt::Kind::Text) column.cells[0].integer = column.texts.add(setting.text);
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
