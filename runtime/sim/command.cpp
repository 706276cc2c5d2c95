// CLI11 is slow to compile, so all that uses it is here.
#include "runtime/sim/command.h"

#include <CLI/CLI.hpp>
#include <limits>
#include <new>
#include <sstream>
#include <system_error>

#include "runtime/sim/data/scalar.h"
#include "runtime/sim/data/text.h"
#include "runtime/sim/names.h"
#include "runtime/sim/output.h"
#include "runtime/sim/run_tests.h"
#include "runtime/sim/simulator.h"

namespace oikos::sim {
namespace {

constexpr std::int64_t most_threads = 1024;

struct Bounds {
  std::int64_t least = std::numeric_limits<std::int64_t>::min();
  std::int64_t most = std::numeric_limits<std::int64_t>::max();
};

/// CLI11's own reading takes `010` for eight, and knows neither `1_000` nor `1e6`.
template <class Target>
void add_number(CLI::App& app, const std::string& flag, const char* form, Target& target, Bounds bounds,
                const char* help) {
  const auto read = [flag, bounds, &target](const std::string& text) {
    const std::optional<std::int64_t> number = parse_int(text);
    if (!number || *number < bounds.least || *number > bounds.most) {
      refuse_command(quote(flag) + " cannot be " + quote(text),
                     "give a whole number from " + std::to_string(bounds.least) + " to " + std::to_string(bounds.most));
    }
    target = *number;  // NOLINT(bugprone-optional-value-conversion): only some targets are optional.
  };
  app.add_option_function<std::string>(flag, read, help)->type_name(form)->take_last();
}

/// An empty text, as from a shell variable that is not set, would otherwise pass for no flag at all.
void add_text(CLI::App& app, const std::string& flag, const char* form, std::string& target, const char* help) {
  const auto read = [flag, &target](const std::string& text) {
    if (text.empty()) refuse_command(quote(flag) + " cannot be empty");
    target = text;
  };
  app.add_option_function<std::string>(flag, read, help)->type_name(form)->take_last();
}

void add_repeatable(CLI::App& app, const char* flag, const char* form, std::vector<std::string>& target,
                    const char* help) {
  app.add_option(flag, target, help)->type_name(form)->allow_extra_args(false);
}

Message explain(const CLI::App& app, const CLI::ParseError& error) {
  const CLI::App* command = &app;
  while (!command->get_subcommands().empty()) command = command->get_subcommands().front();
  std::vector<std::string> known;
  for (const CLI::Option* option : command->get_options()) {
    for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
  }
  for (const CLI::App* subcommand : command->get_subcommands({})) known.push_back(subcommand->get_name());

  Message message{.text = error.what(), .hint = "`--help` lists what is understood"};
  if (const std::vector<std::string> extras = app.remaining(true); !extras.empty()) {
    const std::string word = extras.front().substr(0, extras.front().find('='));
    message.text = quote(extras.front()) + " is not understood here";
    if (closest_name(word, known)) message.hint = suggest(word, known);
  }
  return message;
}

ExitStatus parse_and_act(CLI::App& app, int argc, const char* const* argv, const std::function<ExitStatus()>& action,
                         const Console& console) {
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream help;
    app.exit(request, help, help);
    Output(console.out).write(help.str());
    return ExitStatus::Fine;
  } catch (const CLI::ParseError& error) {
    throw Failure(ExitStatus::BadCommand, {explain(app, error)});
  }
  return action();
}

}  // namespace

void add_run_flags(CLI::App& app, Options& options) {
  add_number(app, "--ticks", "N", options.ticks, {.least = 0}, "Run N ticks (default 100)");
  add_number(app, "--seed", "S", options.seed, {}, "Seed the random draws (default 0, or the save's)");
  add_number(app, "--threads", "T", options.threads, {0, most_threads}, "Use up to T threads (default: all cores)");
  add_repeatable(app, "--set", "NAME=VALUE", options.set, "Set a param, or one key of it: price.grain=3");
  add_repeatable(app, "--data", "ENTITY=FILE", options.data, "Take an entity's rows from this CSV file");
  add_repeatable(app, "--watch", "PATH", options.watch, "Report this in place of the outs: gdp, Nation[*].revenue");
  add_number(app, "--every", "K", options.every, {.least = 1}, "Report only ticks divisible by K");
  app.add_flag("--last", options.last, "Report only the last tick, or with --every, that one too");
  add_text(app, "--out", "FILE", options.out, "Write the report to FILE, as CSV");
  add_text(app, "--scenario", "NAME", options.scenario, "Run that scenario's commands");
  add_text(app, "--events", "FILE", options.events, "Write each emitted record to FILE, as a line of JSON");
  app.add_flag("--ledger", options.ledger, "Print what each exchange added, took and moved on standard error");
  add_repeatable(app, "--view", "CALL", options.views, "Print a view's JSON in place of the report: 'report(Ada, 7)'");
  add_text(app, "--save", "FILE", options.save, "Save the world after the last tick");
  add_text(app, "--load", "FILE", options.load, "Carry on from a save");
  add_repeatable(app, "--drop", "NAME", options.drop, "Let --load discard a field, entity or key: Good.silk");
  app.add_flag("--hash", options.hash, "Print a hash of the final state on standard error");
  app.add_flag("--profile", options.profile, "Print the time of a tick by entity, node and exchange on standard error");
  app.add_flag("--keep-going", options.keep_going, "Report faults and go on");
}

int run_command(CLI::App& app, int argc, const char* const* argv, const std::function<ExitStatus()>& action,
                const Console& console) {
  try {
    return static_cast<int>(parse_and_act(app, argc, argv, action, console));
  } catch (const Failure& failure) {
    for (const Message& message : failure.messages) console.show(message);
    return static_cast<int>(failure.status);
  } catch (const std::bad_alloc&) {
    console.show({"there is not enough memory"});
  } catch (const std::system_error& error) {
    console.show({error.what()});
  }
  return static_cast<int>(ExitStatus::BadInput);
}

int simulator_main(const rt::Descriptor& model, int argc, char** argv) {
  CLI::App app("Runs the Oikos model " + quote(model.name) + ".");
  Options options;
  add_run_flags(app, options);
  CLI::App* test = app.add_subcommand("test", "Run the model's tests");
  for (CLI::Option* flag : app.get_options()) test->excludes(flag);
  return run_command(app, argc, argv, [&] { return *test ? report_tally(run_tests(model)) : run(model, options); });
}

}  // namespace oikos::sim
