// The `oikos` command line.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdio>
#include <system_error>

#include "compiler/cli/commands.h"
#include "compiler/driver/stack.h"
#include "compiler/jit/jit.h"
#include "runtime/sim/command.h"
#include "runtime/sim/saves/saves.h"

namespace oikos::cli {
namespace {

struct Arguments {
  std::string model;
  std::vector<std::string> models;
  std::string output;
  std::string dump;
  std::vector<std::string> disabled;
  int lanes = 0;
  bool reference = false;
  bool json = false;
  bool native = false;
  bool tests = false;
  sim::Options options;

  [[nodiscard]] std::vector<int> widths(bool any_cpu) const {
    if (lanes != 0) return {lanes};
    if (reference) return {1};
    return any_cpu ? emit::family_widths() : std::vector{jit::host_width()};
  }

  [[nodiscard]] Settings settings(int width) const {
    Settings settings{.lanes = width, .tests = tests, .dump = dump};
    for (const auto& [name, enabled] : optimisation_names) {
      settings.optimisations.*enabled = !reference && std::ranges::count(disabled, name) == 0;
    }
    return settings;
  }
};

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& summary, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand(name, summary);
  if (name == "test") {
    command.add_option("models", arguments.models, "The models' .oik files")->required();
  } else {
    command.add_option("model", arguments.model, "The model's .oik file")->required();
  }
  std::vector<std::string> optimisations;
  optimisations.reserve(optimisation_names.size());
  for (const auto& optimisation : optimisation_names) optimisations.emplace_back(optimisation.first);
  const std::string group = "Compiler options";
  command.add_option("--dump", arguments.dump, "Print this stage of the compiler, and stop")
      ->check(CLI::IsMember(std::vector<std::string>(stage_names.begin(), stage_names.end())))
      ->group(group);
  command.add_option("--lanes", arguments.lanes, "Rows in a vector")->check(CLI::IsMember({1, 2, 4, 8}))->group(group);
  command.add_option("--disable", arguments.disabled, "Switch off an optimisation; repeatable")
      ->allow_extra_args(false)
      ->check(CLI::IsMember(optimisations))
      ->group(group);
  command.add_flag("--reference", arguments.reference, "One lane, and no optimisation")->group(group);
  return command;
}

int run_oikos(int argc, char** argv) {
  Arguments arguments;
  CLI::App app("Oikos: a compiled language for game economies and worlds", "oikos");
  app.set_version_flag("--version", OIKOS_VERSION);
  app.require_subcommand(1);
  CLI::App& checking = add_command(app, "check", "Check a model's types, units and cycles", arguments);
  checking.add_flag("--json", arguments.json, "Print the errors as JSON");
  CLI::App& running = add_command(app, "run", "Compile a model and run it", arguments);
  sim::add_run_flags(running, arguments.options);
  CLI::App& building = add_command(app, "build", "Make a standalone simulator of a model", arguments);
  building.add_option("-o,--output", arguments.output, "The program to write")->required();
  building.add_flag("--native", arguments.native, "Tune it for this CPU; it may then not run on others");
  building.add_flag("--tests", arguments.tests, "Include the model's tests, for `SIM test` to run");
  CLI::App& comparing = *app.add_subcommand("diff", "Show the fields and rows in which two saves differ");
  comparing.add_option("saves", arguments.models, "The two saves")->required()->expected(2);
  add_command(app, "test", "Run the `test` blocks of models", arguments);
  CLI::App& documenting = *app.add_subcommand("doc", "Print the `##` comments of a file or module as Markdown");
  documenting.add_option("subject", arguments.model, "A .oik file, or a module such as std.flow")->required();

  return sim::run_command(app, argc, argv, [&] {
    if (comparing.parsed()) return sim::diff_saves(arguments.models[0], arguments.models[1]);
    if (documenting.parsed()) return doc(arguments.model);
    const std::vector<int> widths = arguments.widths(building.parsed() && !arguments.native);
    const Settings settings = arguments.settings(widths.front());
    if (checking.parsed()) return check(arguments.model, settings, arguments.json);
    if (running.parsed()) return run(arguments.model, settings, arguments.options);
    if (building.parsed()) return build(arguments.model, settings, arguments.output, widths, arguments.native);
    return test(arguments.models, settings);
  });
}

}  // namespace
}  // namespace oikos::cli

int main(int argc, char** argv) try {
  int status = 1;
  oikos::on_large_stack([&] { status = oikos::cli::run_oikos(argc, argv); });
  return status;
} catch (const std::system_error& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
