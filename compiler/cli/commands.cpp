#include "compiler/cli/commands.h"

#include <fmt/format.h>

#include <filesystem>

#include "compiler/emit/build.h"
#include "lang/parse/load.h"
#include "lang/syntax/manual.h"
#include "runtime/sim/data/file.h"
#include "runtime/sim/run_tests.h"
#include "runtime/sim/view_call.h"

namespace oikos::cli {
namespace {

using sim::ExitStatus;

ExitStatus show_outcome(const Compilation& compilation) {
  fmt::print("{}", compilation.dump);
  if (compilation.diagnostics.empty()) return ExitStatus::Fine;
  fmt::print(stderr, "{}", render_text(compilation.diagnostics, compilation.sources, sim::use_colour()));
  return ExitStatus::BadInput;
}

/// JIT-compiles the model and hands it to `use`.
ExitStatus with_model(const std::string& model, const Settings& settings,
                      const std::function<ExitStatus(const rt::Descriptor&)>& use) {
  const auto compilation = compile(model, settings);
  if (!compilation->schedule) return show_outcome(*compilation);
  ExitStatus status{};
  with_code(*compilation, settings, [&](const rt::Descriptor& descriptor) { status = use(descriptor); });
  return status;
}

}  // namespace

ExitStatus check(const std::string& model, Settings settings, bool json) {
  settings.check_only = settings.dump.empty();
  settings.tests = true;
  const auto compilation = compile(model, settings);
  if (!json) return show_outcome(*compilation);
  fmt::print("{}", render_json(compilation->diagnostics, compilation->sources));
  return compilation->diagnostics.empty() ? ExitStatus::Fine : ExitStatus::BadInput;
}

ExitStatus run(const std::string& model, Settings settings, const sim::Options& options) {
  settings.outputs = {options.out, options.events, options.save};
  settings.watch = options.watch;
  settings.uses = {options.ledger, !options.load.empty(), true};
  settings.scenario = options.scenario;
  settings.views.emplace();
  for (const std::string& call : options.views) settings.views->push_back(sim::parse_view_call(call).name);
  settings.profile = options.profile;
  if (options.profile) settings.optimisations.tiers = false;  // Or a kernel would be charged for the compiling.
  return with_model(model, settings, [&](const rt::Descriptor& descriptor) { return sim::run(descriptor, options); });
}

ExitStatus build(const std::string& model, Settings settings, const std::string& output, const std::vector<int>& widths,
                 bool native) {
  settings.outputs = {output};
  settings.watch_outs = true;
  settings.profile = true;
  const auto compilation = compile(model, settings);
  if (!compilation->schedule) return show_outcome(*compilation);
  emit::build_simulator(emit_simulator(*compilation, widths), output, native);
  return ExitStatus::Fine;
}

ExitStatus test(const std::vector<std::string>& models, Settings settings) {
  settings.tests = true;
  settings.scenario = "";
  settings.views.emplace();
  settings.uses = {false, false, true};
  sim::TestTally tally;
  bool broken = false;
  for (const std::string& model : models) {
    const auto run_tests = [&](const rt::Descriptor& descriptor) {
      tally += sim::run_tests(descriptor);
      return ExitStatus::Fine;
    };
    broken |= with_model(model, settings, run_tests) != ExitStatus::Fine;
  }
  const ExitStatus status = settings.dump.empty() ? sim::report_tally(tally) : ExitStatus::Fine;
  return broken ? ExitStatus::BadInput : status;
}

ExitStatus doc(const std::string& subject) {
  const bool standard = subject.starts_with("std.") && !subject.ends_with(".oik");
  Compilation parsed;
  const std::uint32_t first = standard ? parsed.sources.add("command line", "use " + subject)
                                       : parsed.sources.add(subject, sim::read_file(subject));
  const ast::Program program = load_program(parsed.sources, first, parsed.diagnostics);
  if (parsed.diagnostics.empty()) {
    const std::string title = std::filesystem::path(subject).filename().string();
    fmt::print("{}", ast::manual(title, program, parsed.sources, standard ? first + 1 : first));
  }
  return show_outcome(parsed);
}

}  // namespace oikos::cli
