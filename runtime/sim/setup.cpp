#include "runtime/sim/setup.h"

#include <unistd.h>

#include <algorithm>
#include <thread>

#include "runtime/sim/data/file.h"
#include "runtime/sim/data/text.h"
#include "runtime/sim/fault_message.h"
#include "runtime/sim/names.h"
#include "runtime/sim/params.h"

namespace oikos::sim {
namespace {

/// For a cell that is in no file.
Message explain_cell(const rt::World& world, const rt::BadCell& cell) {
  const rt::Value& value = world.model().values[cell.value];
  const std::string table = world.model().tables[cell.table].name;
  const std::string name = std::string(value.name) + value.parts[cell.part].suffix;
  Message message{.text = {}, .excerpts = {excerpt_of(value.place)}};
  if (cell.cause == rt::BadCell::Cause::DuplicateKey) {
    message.text = "rows " + std::to_string(cell.other_row) + " and " + std::to_string(cell.row) + " of " +
                   quote(table) + " have the same key, " + quote(world.keys().name_of(cell.table, cell.row));
  } else if (value.role == rt::Role::Param) {
    message.text = "the param " + quote(name) + " has no default and is not set";
    message.hint = "give it a value with " + quote("--set " + name + "=...");
  } else {
    message.text = quote(name) + " has no start value, and no file gives it one";
  }
  return message;
}

/// One message for each value: the first says enough about the rest.
std::vector<Message> explain_without_file(const rt::World& world, const std::vector<rt::BadCell>& cells) {
  std::vector<Message> messages;
  for (std::size_t at = 0; at < cells.size(); ++at) {
    if (at == 0 || cells[at].value != cells[at - 1].value) messages.push_back(explain_cell(world, cells[at]));
  }
  return messages;
}

Message explain_size(const rt::Descriptor& model, const rt::Refusal& refusal) {
  const rt::Table& table = model.tables[refusal.table];
  const std::string rows = std::to_string(refusal.rows) + " rows";
  if (refusal.cause == rt::Refusal::Cause::Memory) {
    return {"there is not enough memory for " + rows + " of " + quote(table.name), {excerpt_of(table.place)}};
  }
  return {quote(table.name) + " cannot have " + rows,
          {excerpt_of(table.place)},
          "an entity has from 0 to " + std::to_string(rt::max_rows) + " rows"};
}

}  // namespace

rt::Settings settings_for(const Options& options) {
  const std::int64_t threads = options.threads > 0 ? options.threads : std::thread::hardware_concurrency();
  // The limit leaves a quarter of it for scratch columns and for the rest of the machine.
  const std::uint64_t memory = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return {.seed = options.seed,
          .threads = static_cast<std::int32_t>(std::max<std::int64_t>(threads, 1)),
          .memory_limit = memory / 4 * 3};
}

Setup::Setup(const rt::Descriptor& model, const Options& options) {
  input_.push_back(read_params(model, options.set));

  std::map<std::int32_t, std::string_view> replaced;
  for (const std::string& argument : options.data) {
    const auto [entity, path] = split_assignment(argument, "--data Entity=file.csv");
    if (path.empty()) refuse_command(quote(argument) + " names no file");
    replaced[find_entity(model, entity)] = path;
  }
  for (std::int32_t table = 0; table < model.tables.count; ++table) {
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

TableFile Setup::open(std::int32_t table, std::string_view path) {
  return {table, kept_.emplace_back(path), kept_.emplace_back(read_file(path))};
}

Failure Setup::explain(const rt::World& world, const rt::Refusal& refusal) const {
  const auto failure = [](std::vector<Message> messages) { return Failure(ExitStatus::BadInput, std::move(messages)); };
  if (refusal.cause == rt::Refusal::Cause::Error)
    return failure({fault_message(world, *world.faults().first_error, When::Start)});
  if (refusal.cause != rt::Refusal::Cause::BadCells) return failure({explain_size(world.model(), refusal)});
  const auto file = files_.find(refusal.table);
  if (file == files_.end()) return failure(explain_without_file(world, refusal.cells));
  return failure(explain_cells(world.model(), file->second, refusal.cells, input_));
}

}  // namespace oikos::sim
