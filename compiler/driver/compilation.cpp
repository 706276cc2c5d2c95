#include "compiler/driver/compilation.h"

#include <algorithm>

#include "compiler/driver/stack.h"
#include "compiler/emit/emit.h"
#include "compiler/jit/tiers.h"
#include "lang/check/check.h"
#include "lang/parse/load.h"
#include "lang/syntax/print.h"
#include "runtime/sim/data/file.h"
#include "runtime/sim/paths.h"
#include "runtime/sim/watch_path.h"

namespace oikos {
namespace {

graph::Request request_for(const model::Model& model, const Settings& settings) {
  std::vector<std::string> entities;
  for (std::size_t entity = 1; entity < model.entities.size(); ++entity)
    entities.push_back(model.entities[entity].name);
  std::vector<sim::WatchPath> paths;
  paths.reserve(settings.watch.size());
  for (const std::string& path : settings.watch) paths.push_back(sim::parse_watch_path(path, entities));
  const auto watched = [&model, paths, outs = settings.watch_outs](const model::Value& value) {
    if (outs) return value.role == model::Role::Out || value.role == model::Role::Port;
    const std::string table = value.entity == model::world ? "" : model.entities[value.entity].name;
    return std::ranges::any_of(
        paths, [&](const sim::WatchPath& path) { return path.table == table && path.selects(value.name); });
  };
  return {settings.optimisations, watched,       settings.tests, settings.scenario,
          settings.profile,       settings.uses, settings.views};
}

void refuse_to_overwrite(const Compilation& result, const std::vector<std::string>& outputs) {
  std::vector<std::string> inputs = result.model->data_files;
  for (const model::Entity& entity : result.model->entities) inputs.push_back(entity.file.value_or(""));
  for (std::uint32_t file = 0; file < result.sources.size(); ++file) inputs.push_back(result.sources.file(file).path);
  for (const std::string& output : outputs) {
    for (const std::string& input : inputs) sim::refuse_to_overwrite(input, output);
  }
}

void read_data_files(Compilation& compilation) {
  graph::Schema& schema = compilation.program->graph.schema;
  for (rt::Table& table : schema.tables) {
    if (table.data.path == nullptr) continue;
    std::string bytes = sim::read_file(table.data.path);
    table.data.size = std::ssize(bytes);
    table.data.bytes = schema.keep(std::move(bytes));
  }
}

std::string emit_cpp(Compilation& compilation, int lanes) {
  read_data_files(compilation);
  const lower::Lowered lowered = compilation.lower(lanes);
  return emit::print_cpp(lowered.module, lowered.descriptor);
}

void run_stages(Compilation& result, const Settings& settings) {
  const auto stop = [&](std::string_view stage, const auto& print) {
    if (result.diagnostics.empty() && settings.dump == stage) result.dump = print();
    return !result.diagnostics.empty() || settings.dump == stage;
  };
  const std::uint32_t file = result.sources.add(result.path, sim::read_file(result.path));
  const ast::Program syntax = load_program(result.sources, file, result.diagnostics);
  if (settings.dump == "ast" && stop("ast", [&] { return print(syntax); })) return;

  const model::Model& model = result.model.emplace(check(syntax, result.sources, result.diagnostics));
  refuse_to_overwrite(result, settings.outputs);
  if (stop("model", [&] { return print(model); })) return;

  result.program = graph::build_program(model, result.sources, request_for(model, settings), result.diagnostics);
  if (stop("graph", [&] { return print(*result.program); }) || settings.check_only) return;

  graph::Graph& graph = result.program->graph;
  const schedule::Schedule& schedule = result.schedule.emplace(schedule::make_schedule(*result.program));
  const auto module = [&] { return result.lower(settings.lanes).module; };
  const bool optimise = settings.optimisations.machine;
  if (stop("schedule", [&] { return print(graph, schedule); }) || stop("ir", [&] { return print(module()); }) ||
      stop("llvm", [&] { return jit::print_llvm(module(), optimise); }) ||
      stop("asm", [&] { return jit::print_assembly(module(), optimise); }) ||
      stop("cpp", [&] { return emit_cpp(result, settings.lanes); })) {
    result.schedule.reset();
  }
}

}  // namespace

std::unique_ptr<Compilation> compile(const std::string& path, const Settings& settings) {
  auto result = std::make_unique<Compilation>();
  result->path = path;
  run_stages(*result, settings);
  return result;
}

lower::Lowered Compilation::lower(int lanes) { return lower::lower(*model, *program, *schedule, path, lanes); }

void with_code(Compilation& compilation, const Settings& settings,
               const std::function<void(const rt::Descriptor&)>& use) {
  const Optimisations& allowed = settings.optimisations;
  lower::Lowered lowered = compilation.lower(allowed.tiers ? 1 : settings.lanes);
  const auto use_with = [&](std::span<const rt::Kernel> kernels) {
    lowered.descriptor.kernels = {kernels.data(), static_cast<std::int32_t>(kernels.size())};
    use(lowered.descriptor);
  };
  if (!allowed.tiers) return use_with(jit::Code(lowered.module, allowed.machine).kernels());

  const auto make_fast = [&] {
    ir::Module module;
    on_large_stack([&] { module = compilation.lower(settings.lanes).module; });  // This may be a worker's thread.
    return jit::Code(module, allowed.machine);
  };
  const jit::Nanoseconds patience = jit::patience_for(lowered.module);
  if (patience.count() == 0) return use_with(make_fast().kernels());
  use_with(jit::Tiers(lowered.module, lowered.descriptor, patience, make_fast).kernels());
}

std::vector<emit::Source> emit_simulator(Compilation& compilation, const std::vector<int>& widths) {
  read_data_files(compilation);
  std::vector<ir::Module> builds;
  rt::Descriptor descriptor{};
  for (const int lanes : widths) {
    lower::Lowered lowered = compilation.lower(lanes);
    builds.push_back(std::move(lowered.module));
    descriptor = lowered.descriptor;
  }
  return emit::print_simulator(builds, descriptor);
}

}  // namespace oikos
