#include "runtime/sim/setup.h"

#include <unistd.h>

#include <algorithm>
#include <thread>

#include "runtime/core/given.h"
#include "runtime/sim/data/file.h"
#include "runtime/sim/data/text.h"
#include "runtime/sim/names.h"
#include "runtime/sim/params.h"
#include "runtime/sim/saves/saves.h"

namespace oikos::sim {
namespace {

/// For a cell that is in no file.
Message explain_cell(const rt::World& world, const rt::BadCell& cell, When when) {
  const rt::Value& value = world.model().values[cell.value];
  const std::string table = world.model().tables[cell.table].name;
  const std::string name = std::string(value.name) + value.parts[cell.part].suffix;
  Message message{.text = {}, .excerpts = {excerpt_of(value.place)}};
  if (cell.cause == rt::BadCell::Cause::DuplicateKey) {
    const auto id = [&](std::int64_t row) { return std::to_string(world.id(cell.table, row)); };
    message.text = "rows " + id(cell.other_row) + " and " + id(cell.row) + " of " + quote(table) +
                   " have the same key, " + quote(world.keys().name_of(cell.table, cell.row));
  } else if (cell.cause == rt::BadCell::Cause::Loop) {
    message.text = quote(name) + " is acyclic, but leads from " +
                   quote(table + "[" + world.keys().name_of(cell.table, cell.row) + "]") + " back to that row";
  } else if (value.role == rt::Role::Param) {
    message.text = "the param " + quote(name) + " has no default and is not set";
    message.hint = "give it a value with " + quote("--set " + name + "=...");
  } else if (cell.cause == rt::BadCell::Cause::UnknownTarget) {
    message.text = "the save has a link " + quote(name) + " to a row that it does not hold";
  } else if (when == When::Load) {
    message.text = quote(name) + " has no start value, and the save does not hold it";
    message.hint = "give it a start value, or say with `was` what it used to be called";
  } else {
    message.text = quote(name) + " has no start value, and no file gives it one";
  }
  return message;
}

/// One message for each value: the first says enough about the rest.
std::vector<Message> explain_without_file(const rt::World& world, const std::vector<rt::BadCell>& cells, When when) {
  std::vector<Message> messages;
  for (std::size_t at = 0; at < cells.size(); ++at) {
    if (at == 0 || cells[at].value != cells[at - 1].value) messages.push_back(explain_cell(world, cells[at], when));
  }
  return messages;
}

Message explain_grid(const rt::World& world, const rt::Refusal& refusal, When when) {
  const rt::Table& table = world.model().tables[refusal.table];
  const rt::GridSides sides = world.sides(refusal.table);
  const std::string size = std::to_string(sides.width) + " by " + std::to_string(sides.height);
  if (refusal.cause == rt::Refusal::Cause::GridSides) {
    return {quote(table.name) + " cannot be " + size,
            {excerpt_of(table.place)},
            "a grid has from 1 to " + std::to_string(rt::max_rows) + " cells"};
  }
  return {quote(table.name) + " is " + size + ", but is given " + std::to_string(refusal.rows) + " rows",
          {excerpt_of(table.place)},
          when == When::Load
              ? "a saved entity can become a grid only if it has a row for each cell, and has lost none"
              : "a file may leave out cells only if it has the columns `x` and `y`, and every field has a start value"};
}

Message explain_size(const rt::World& world, const rt::Refusal& refusal, When when) {
  const rt::Table& table = world.model().tables[refusal.table];
  if (refusal.cause >= rt::Refusal::Cause::GridSides) return explain_grid(world, refusal, when);
  const std::string rows = std::to_string(refusal.rows) + " rows";
  if (refusal.cause == rt::Refusal::Cause::Memory) {
    return {"there is not enough memory for " + rows + " of " + quote(table.name), {excerpt_of(table.place)}};
  }
  // `rows for` stops counting once there are too many.
  return {quote(table.name) + " cannot have " + (table.listed.count > 0 ? "so many rows" : rows),
          {excerpt_of(table.place)},
          "an entity has from 0 to " + std::to_string(rt::max_rows) + " rows"};
}

/// The options' seed and threads, on this machine.
rt::Settings settings_for(const Options& options) {
  const std::int64_t threads = options.threads > 0 ? options.threads : std::thread::hardware_concurrency();
  // The limit leaves a quarter of it for scratch columns and for the rest of the machine.
  const std::uint64_t memory = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return {.seed = options.seed.value_or(0),
          .threads = static_cast<std::int32_t>(std::max<std::int64_t>(threads, 1)),
          .memory_limit = memory / 4 * 3};
}

}  // namespace

Setup::Setup(const rt::Descriptor& model, const Options& options) : settings_(settings_for(options)) {
  rt::TableInput params = read_params(model, options.set);
  load(model, options);
  set_params(std::move(params));

  std::map<std::int32_t, std::string_view> replaced;
  for (const std::string& argument : options.data) {
    const auto [entity, path] = split_assignment(argument, "--data Entity=file.csv");
    if (path.empty()) refuse_command(quote(argument) + " names no file");
    const std::int32_t table = find_entity(model, entity);
    if (rt::find_input(input_, table) != nullptr) {
      refuse_command("`--data` cannot replace the rows of " + quote(entity) + ", which come from the save",
                     "with `--load`, it is only for an entity that the save does not hold");
    }
    replaced[table] = path;
  }
  for (std::int32_t table = 0; table < model.tables.count; ++table) {
    if (rt::find_input(input_, table) != nullptr) continue;
    const rt::DataFile& own = model.tables[table].data;
    if (replaced.contains(table)) {
      files_[table] = open(table, replaced[table]);
    } else if (own.bytes != nullptr) {
      files_[table] = {table, own.path, {own.bytes, static_cast<std::size_t>(own.size)}};
    } else if (own.path != nullptr) {
      files_[table] = open(table, own.path);
    }
  }
  for (const auto& [table, file] : files_) input_.push_back(read_table(model, file));
}

void Setup::load(const rt::Descriptor& model, const Options& options) {
  if (options.load.empty()) {
    if (!options.drop.empty()) refuse_command("`--drop` needs `--load`", "it names what a load may discard");
    return;
  }
  Loaded loaded = load_world(model, options.load, options.drop);
  input_ = std::move(loaded.input);
  settings_.seed = options.seed.value_or(loaded.seed);
  settings_.tick = loaded.tick;
  settings_.loaded = true;
}

void Setup::set_params(rt::TableInput params) {
  const auto saved = std::ranges::find(input_, rt::world_table, &rt::TableInput::table);
  if (saved == input_.end()) return input_.push_back(std::move(params));
  for (rt::InputColumn& param : params.columns) {
    std::erase_if(saved->columns,
                  [&](const rt::InputColumn& old) { return old.value == param.value && old.part == param.part; });
    saved->columns.push_back(std::move(param));
  }
}

TableFile Setup::open(std::int32_t table, std::string_view path) {
  return {table, kept_.emplace_back(path), kept_.emplace_back(read_file(path))};
}

Failure Setup::explain(const rt::World& world, const rt::Refusal& refusal) const {
  const auto failure = [](std::vector<Message> messages) { return Failure(ExitStatus::BadInput, std::move(messages)); };
  if (refusal.cause == rt::Refusal::Cause::Error)
    return failure({fault_message(world, *world.faults().first_error, when())});
  if (refusal.cause != rt::Refusal::Cause::BadCells) return failure({explain_size(world, refusal, when())});
  const auto file = files_.find(refusal.table);
  if (file == files_.end() || refusal.cells[0].row < 0)
    return failure(explain_without_file(world, refusal.cells, when()));
  return failure(explain_cells(world.model(), file->second, refusal.cells, input_));
}

}  // namespace oikos::sim
