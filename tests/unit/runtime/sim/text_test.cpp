#include <bit>
#include <catch2/catch.hpp>
#include <cmath>
#include <random>

#include "runtime/sim/cell_text.h"
#include "runtime/sim/progress.h"
#include "runtime/sim/report.h"
#include "runtime/sim/setup.h"
#include "runtime/sim/sparkline.h"
#include "runtime/sim/watch_path.h"
#include "tests/unit/runtime/sim/capture.h"

namespace oikos::sim {
namespace {

using Catch::Contains;

std::string real_text(double number) {
  std::string text;
  append_real(text, number);
  return text;
}

WatchPath parse(std::string_view text) { return parse_watch_path(text, std::vector<std::string>{"Nation"}); }

std::string table(const Options& options, int width) {
  Simulator sim;
  rt::World world(sim.descriptor());
  REQUIRE_FALSE(world.start(Setup(world.model(), options).input()));
  Selection selection(world, find_watched(world.model(), options.watch));
  const Capture out;
  Output output(out.file());
  const auto report = table_report(selection, output, width);
  for (; world.tick() < options.ticks; world.run(1)) {
    selection.record(rt::Source::State);
    report->add(world.tick());
  }
  report->finish();
  return out.text();
}

TEST_CASE("reals are short and read back exactly") {
  CHECK(real_text(100000) == "100000");
  CHECK(real_text(0.1 + 0.2) == "0.30000000000000004");
  CHECK(real_text(0.0001) == "0.0001");
  CHECK(real_text(-1.5e-7) == "-1.5e-07");
  CHECK(real_text(1e16) == "1e+16");
  std::mt19937_64 random(4);
  for (int turn = 0; turn < 5000; ++turn) {
    const double number = turn % 2 == 0 ? std::bit_cast<double>(random()) : std::ldexp(-1.0 * random(), -turn % 90);
    if (std::isfinite(number)) REQUIRE(std::strtod(real_text(number).c_str(), nullptr) == number);
  }
}

TEST_CASE("a path names a value, its keys and its rows") {
  CHECK(parse("works[farm].output").name == "works.farm.output");
  CHECK(parse("works[farm].output").table.empty());
  CHECK(parse("Nation[*].stock[\"iron ore\"]").name == "stock.iron ore");
  CHECK(parse("Nation[*].x").rows == WatchPath::Rows::All);
  CHECK(parse("Nation[\"*\"].x").rows == WatchPath::Rows::Key);
  CHECK(parse("Nation[ Korea, Rep. ].x").row == "Korea, Rep.");
  CHECK(parse("price.grain").selects("price"));
  CHECK_FALSE(parse("prices").selects("price"));
  for (const char* bad : {"", "a.", "a[]", "a[b", "a[\"b]", "a]", "a[b]c", "Nation", "Nation[Gaul]", "a[\"\\"}) {
    CHECK_THROWS_AS(parse(bad), Failure);
  }
}

TEST_CASE("any key can be written in a path") {
  constexpr std::string_view letters = "a.[]\"\\* ";
  std::mt19937 random(5);
  for (int turn = 0; turn < 1000; ++turn) {
    std::string key(random() % 5, ' ');
    for (char& letter : key) letter = letters[random() % letters.size()];
    REQUIRE(parse(row_path("Nation", key) + ".x").row == key);
  }
}

TEST_CASE("a table lines up its points, and draws each number") {
  const Options options{.ticks = 3, .set = {"tax=3.25"}, .watch = {"treasury", "Person[1].ally"}};
  CHECK(table(options, 80) ==
        "tick  treasury  Person[1].ally\n"
        "   0       0    Gaul\n"
        "   1       6.5\n"
        "   2      13    Rome, Upper\n"
        "\n"
        "treasury  ▁▅█  0 to 13\n");
  CHECK_THAT(table(options, 20), Contains("   2      13\n\ntick  Person[1].ally\n   0  Gaul\n"));
}

TEST_CASE("a long or wide table says what it leaves out") {
  CHECK_THAT(table({.ticks = 1234, .watch = {"treasury"}}, 80), Contains(" 499       499\n ...\n 734       734\n") &&
                                                                    Contains("1233      1233\n\n") &&
                                                                    Contains("Rows not shown: 234."));
  CHECK_THAT(table({.ticks = 1, .set = {"people=205"}, .watch = {"Person[*].money"}}, 80),
             Contains("Columns not shown: 5."));
}

TEST_CASE("a sparkline holds any series") {
  Sparkline extremes;
  extremes.add(-1.7e308);
  extremes.add(std::nullopt);
  extremes.add(1.7e308);
  CHECK(extremes.draw() == "▁ █");

  Sparkline step;
  for (int at = 0; at < 100; ++at) step.add(at < 6 ? 7 : 0);
  std::string floor;
  for (int bar = 2; bar < 25; ++bar) floor += "▁";
  CHECK(step.draw() == "█▅" + floor);
}

TEST_CASE("progress is for terminals") {
  CHECK(progress_line(50, 200, std::chrono::seconds(2)) == "[#####---------------] 25%  tick 50 of 200, 6 s left");
  CHECK_THAT(progress_line(1, 4, std::chrono::minutes(1)), Contains("3 min left"));
  const Capture err;
  CHECK(Progress(err.file(), 200).due() == 200);
}

}  // namespace
}  // namespace oikos::sim
