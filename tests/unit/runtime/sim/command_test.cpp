#include "runtime/sim/command.h"

#include <CLI/CLI.hpp>
#include <catch2/catch.hpp>

#include "tests/unit/runtime/sim/capture.h"

namespace oikos::sim {
namespace {

using Catch::Contains;

struct Command {
  Options options;
  std::string model;

  Outcome operator()(std::vector<const char*> arguments) {
    CLI::App app;
    add_run_flags(app, options);
    app.add_option("model", model);
    arguments.insert(arguments.begin(), "sim");
    return capture([&](const Console& console) {
      const int count = static_cast<int>(arguments.size());
      return static_cast<ExitStatus>(
          run_command(app, count, arguments.data(), [] { return ExitStatus::Fault; }, console));
    });
  }
};

TEST_CASE("flags fill the options") {
  Command command;
  CHECK(command({"--ticks", "1e6",     "--seed", "-5",     "--threads=2",  "--every", "010",
                 "--set",   "a=[1,2]", "m.oik",  "--set",  "b=2",          "--watch", "N[a,b].x",
                 "--data",  "N=n.csv", "--last", "--hash", "--keep-going", "--out",   "o.csv"})
            .status == 3);
  const Options& options = command.options;
  CHECK((options.ticks == 1'000'000 && options.seed == -5 && options.threads == 2 && options.every == 10));
  CHECK(options.set == std::vector<std::string>{"a=[1,2]", "b=2"});
  CHECK(options.watch == std::vector<std::string>{"N[a,b].x"});
  CHECK(options.data == std::vector<std::string>{"N=n.csv"});
  CHECK((options.last && options.hash && options.keep_going && options.out == "o.csv" && command.model == "m.oik"));
}

TEST_CASE("the flags of commands and saves fill the options") {
  Command command;
  command(
      {"--scenario", "war", "--events", "e", "--ledger", "--save", "s", "--load", "l", "--drop", "a", "--drop", "b"});
  const Options& options = command.options;
  CHECK((options.scenario == "war" && options.events == "e" && options.save == "s" && options.load == "l"));
  CHECK((options.ledger && !options.seed && options.drop == std::vector<std::string>{"a", "b"}));
  CHECK(Command()({"--save", ""}).status == 2);
}

TEST_CASE("a wrong command line gives 2") {
  for (const char* flag : {"--ticks=-1", "--ticks=x", "--ticks", "--every=0", "--threads=9999", "--seed=1e30"}) {
    CHECK(Command()({flag}).status == 2);
  }
  CHECK_THAT(Command()({"--tikcs", "3"}).err, Contains("did you mean `--ticks`?"));
}

TEST_CASE("help goes to standard output") {
  const Outcome help = Command()({"--help"});
  CHECK(help.status == 0);
  CHECK_THAT(help.out, Contains("--keep-going"));
}

}  // namespace
}  // namespace oikos::sim
