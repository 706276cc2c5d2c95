#include "runtime/sim/question.h"

#include <algorithm>

#include "runtime/sim/cell_text.h"
#include "runtime/sim/data/scalar.h"
#include "runtime/sim/data/text.h"
#include "runtime/sim/names.h"
#include "runtime/sim/typed_value.h"

namespace oikos::sim {
namespace {

const rt::View& find_view(const rt::Descriptor& model, const std::string& name) {
  std::vector<std::string> names;
  for (const rt::View& view : model.views) {
    if (view.name == name) return view;
    names.emplace_back(view.name);
  }
  refuse_command("the model has no view " + quote(name), suggest(name, names));
}

}  // namespace

Question::Question(const rt::Descriptor& model, const std::string& text) : text_(text) {
  const ViewCall call = parse_view_call(text);
  view_ = &find_view(model, call.name);
  place(call);
  for (std::int32_t i = 0; i < view_->parameters.count; ++i) read(model, view_->parameters[i], slots_[i]);
}

void Question::place(const ViewCall& call) {
  const std::vector<std::string> names = parameter_names();
  slots_.resize(names.size());
  std::size_t position = 0;
  for (const ViewCall::Argument& argument : call.arguments) {
    const bool named = !argument.name.empty();
    const std::size_t slot = named ? std::ranges::find(names, argument.name) - names.begin() : position++;
    if (slot >= names.size()) refuse_arguments(named ? "it has no " + quote(argument.name) : "too many arguments");
    if (slots_[slot].given != rt::Given::No) refuse_arguments(quote(names[slot]) + " is given twice");
    slots_[slot] = {argument.text == "none" && !argument.quoted ? rt::Given::None : rt::Given::Value, argument};
  }
}

void Question::read(const rt::Descriptor& model, const rt::Parameter& parameter, Slot& slot) const {
  const std::string name = quote(parameter.name);
  if (slot.given == rt::Given::No && !parameter.has_default) refuse_arguments("it needs a value for " + name);
  if (slot.given == rt::Given::None && !parameter.optional) refuse_arguments(name + " cannot be `none`");
  if (slot.given != rt::Given::Value) return;
  const rt::Kind kind = parameter.tag.kind;
  if (slot.written.quoted && (is_number(kind) || kind == rt::Kind::Bool)) refuse_arguments(name + " cannot be a text");
  const std::string& text = slot.written.text;
  slot.cell = read_typed(model, parameter.tag, text, failure() + name + " cannot be " + quote(text));
}

void Question::check_rows(const rt::World& world) const {
  for (std::int32_t i = 0; i < view_->parameters.count; ++i) {
    const auto [kind, table] = view_->parameters[i].tag;
    if (kind != rt::Kind::Row || slots_[i].given != rt::Given::Value) continue;
    const bool changes = world.model().tables[table].version_cell >= 0;
    if (!changes || !world.keys().could_name(table, slots_[i].written.text))
      static_cast<void>(find_id(world, table, slots_[i]));
  }
}

std::vector<rt::Argument> Question::arguments(const rt::World& world) const {
  std::vector<rt::Argument> arguments;
  for (std::int32_t i = 0; i < view_->parameters.count; ++i) {
    const auto [kind, table] = view_->parameters[i].tag;
    const Slot& slot = slots_[i];
    const bool is_row = kind == rt::Kind::Row && slot.given == rt::Given::Value;
    arguments.push_back({slot.given, is_row ? rt::Cell{find_id(world, table, slot)} : slot.cell, slot.written.text});
  }
  return arguments;
}

std::int64_t Question::find_id(const rt::World& world, std::int32_t table, const Slot& slot) const {
  const auto& [name, text, quoted] = slot.written;
  const std::int64_t row = quoted ? world.keys().find_key(table, text) : world.keys().find_key_or_id(table, text);
  if (row >= 0) return world.id(table, row);

  const rt::Table& entity = world.model().tables[table];
  const std::int64_t id = quoted ? -1 : parse_int(text).value_or(-1);
  const bool gone = id >= 0 && id < world.next_id(table) && world.roster().find(table, id) < 0;
  std::string hint;
  if (entity.key.count == 0 && id < 0) {
    hint = "its rows have no keys, so give an id, without quotes";
  } else if (gone) {
    hint = "the row with that id has been removed";
  } else if (entity.dead >= 0 && id < 0) {
    hint = "a row that has been removed cannot be viewed";
  }
  refuse_command(
      failure() + quote(entity.name) + " has no row " + quote(text) + " at tick " + std::to_string(world.tick()), hint);
}

std::vector<std::string> Question::parameter_names() const {
  std::vector<std::string> names;
  for (const rt::Parameter& parameter : view_->parameters) names.emplace_back(parameter.name);
  return names;
}

std::string Question::failure() const { return "cannot show " + quote(text_) + ": "; }

void Question::refuse_arguments(const std::string& why) const {
  std::string names;
  for (const std::string& name : parameter_names()) names += (names.empty() ? "" : ", ") + name;
  refuse_command(failure() + why, "it is `" + std::string(view_->name) + "(" + names + ")`");
}

}  // namespace oikos::sim
