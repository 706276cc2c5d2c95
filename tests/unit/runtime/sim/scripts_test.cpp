// Scenarios, tests, events, the ledger and the flags of saves, on a model whose rows come and go.
#include <bit>
#include <catch2/catch.hpp>

#include "runtime/sim/data/file.h"
#include "runtime/sim/run_tests.h"
#include "tests/unit/runtime/core/sketch.h"
#include "tests/unit/runtime/sim/capture.h"

namespace oikos::sim {
namespace {

using Catch::Contains;
using rt::Call;
using rt::Kind;
using rt::Role;
using rt::Severity;
using rt::world_table;
using enum rt::Service;

/// param cap: int = 100; link chief: Player? = Player[2]
/// entity Player rows 3 { key name: text; state gold: int = 10 * id; out twice = 2 * gold; invariant gold <= cap }
struct Game : rt::Sketch {
  Game() {
    texts = {"", "Ada", "Bob", "Cy", "Di"};
    exchanges = {"buy", "idle"};
    start_value(cap, [](std::int64_t) { return 100; });
    start_value(name, [](std::int64_t id) { return id + 1; });
    make_key(name);
    start_value(gold, [](std::int64_t id) { return 10 * id; });
    start_value(links[link("chief", world_table, player, rt::OnRemoval::Clear, false)].value,
                [](std::int64_t) { return 2; });
    tick.push_back(run(player, rt::for_each_slot([this](const Call& call, std::int64_t slot) {
                         call.store(twice, slot, 2 * call.get(gold, slot));
                       })));
    invariants.push_back(run(player, rt::for_each_slot([this](const Call& call, std::int64_t slot) {
                               if (call.get(gold, slot) > call.get(cap)) call(Fault, own_guard, too_rich, slot);
                             })));
  }

  /// A script that is one step.
  rt::Script at(std::int64_t when, const rt::Body& body) {
    return script(
        [body](const Call& call) {
          call(Begin);
          body(call);
          call(Commit);
        },
        when);
  }

  void scenario(std::vector<rt::Script> scripts) { scenarios = {{"war", keep(std::move(scripts))}}; }

  void remove(const Call& call, std::int64_t id) const { call(Remove, player, call(FindId, player, id)); }

  void spawn(const Call& call, std::int64_t text, std::int64_t coins) const {
    const std::int64_t slot = call(Spawn, player);
    call.store(name, slot, text);
    call.store(gold, slot, coins);
    call(AddKey, player, slot);
  }

  Outcome operator()(const Options& options) {
    return capture([&](const Console& console) { return sim::run(descriptor(), options, console); });
  }

  std::int32_t cap = value("cap", world_table, Kind::Int, Role::Param);
  std::int32_t player = entity("Player", 3);
  std::int32_t name = value("name", player, Kind::Text);
  std::int32_t gold = value("gold", player, Kind::Int);
  std::int32_t twice = value("twice", player, Kind::Int, Role::Out);
  std::int32_t own_guard = guard(player);
  std::int32_t too_rich = site(Severity::Broken, {{"a purse of ", gold}});
  std::int32_t not_ok = site(Severity::Refusal, {{"the attempt failed", -1}});
  std::int32_t division = site(Severity::Fault, {{"division by zero", -1}});
};

TEST_CASE("a scenario runs before its tick, and watched rows come and go") {
  Game game;
  game.scenario({game.at(1, [&](const Call& call) { game.remove(call, 0); }),
                 game.at(2, [&](const Call& call) { game.spawn(call, 4, 7); }),
                 game.at(2, [&](const Call& call) { game.spawn(call, 1, 9); })});
  const std::vector<std::string> paths{"Player[*].gold", "Player[Di].twice", "Player[4].name", "Player[Ada].gold",
                                       "chief"};
  CHECK(
      game({.ticks = 3, .watch = paths, .scenario = "war"}).out ==
      "tick,Player[Ada].gold,Player[Bob].gold,Player[Cy].gold,Player[Di].twice,Player[4].name,Player[Ada].gold,chief\n"
      "0,0,10,20,,,0,Cy\n1,,10,20,,,,Cy\n2,,10,20,14,Ada,9,Cy\n");
  CHECK_THAT(game({.ticks = 9, .watch = {"Player[3].gold"}, .last = true, .scenario = "war"}).out, Contains("\n8,7\n"));
  check_refused(game({.scenario = "wra"}), 2, "did you mean `war`?");
  check_refused(game({.watch = {"Player[Bbo].gold"}}), 2, "did you mean `Bob`?");
}

TEST_CASE("a row that a rule removes is still reported, and named, for that tick") {
  Game game;
  const std::int32_t attempt = game.guard(game.player, 0);
  game.rules.push_back({game.player, game.kernel([&](const Call& call) {
                          call(Begin);
                          if (call.cell(rt::tick_cell) == 1) call(Fault, attempt, game.division, 1);
                          call(Remove, game.player, 0);
                          call(Commit);
                        })});
  const Outcome outcome = game({.ticks = 4, .watch = {"Player[Bob].twice", "chief"}, .keep_going = true});
  CHECK(outcome.out == "tick,Player[Bob].twice,chief\n0,20,Cy\n1,20,Cy\n2,,Cy\n3,,\n");
  CHECK_THAT(outcome.err, Contains("division by zero (in `buy` for `Player[Cy]` at tick 1)"));
  CHECK(outcome.status == 3);
}

TEST_CASE("a failed script shows its step and the cause, and writes no save") {
  Game game;
  game.scenario({game.script(
      [&](const Call& call) {
        call(Begin);
        game.spawn(call, 4, 101);
        const std::int64_t cause = call(Verify);
        call(Rollback);
        call(Fail, game.not_ok, cause);
      },
      1)});
  const ScratchFile save("old");
  const Outcome outcome = game({.keep_going = true, .scenario = "war", .save = save.path});
  CHECK((outcome.status == 1 && outcome.out == "tick\n0\n" && read_file(save.path) == "old"));
  CHECK_THAT(outcome.err, Contains("realm.oik:11:5: error: scenario `war` failed: the attempt failed: a purse of 101 "
                                   "(in `Player[Di]` at tick 1)") &&
                              Contains("10 | the source line") && Contains("because of this"));
}

TEST_CASE("each test has a fresh world, and fails at a step or a fault") {
  Game game;
  const std::int32_t script_guard = game.guard(world_table);
  const rt::Body passes = [&](const Call& call) {
    call(Excuse, 1);
    call(Fault, script_guard, game.division);
    call(Excuse, 0);
    if (call(Run, 2) == 0 || call.cell(rt::tick_cell) != 2) call(Fail, game.not_ok);
  };
  const rt::Body fails = [&](const Call& call) {
    call(Run, 4);
    call(Fail, game.not_ok);
  };
  const rt::Body faults = [&](const Call& call) {
    call.store(game.cap, 0, 15);
    CHECK(call(Run, 4) == 0);
    call(Fail, game.not_ok);
  };
  game.tests = {game.script(passes, 0, "one"), game.script(fails, 0, "two"), game.script(faults, 0, "three"),
                game.script(passes, 0, "four")};
  const Outcome outcome =
      capture([&](const Console& console) { return report_tally(run_tests(game.descriptor(), console), console); });
  CHECK((outcome.status == 1 && outcome.out == "2 passed, 2 failed\n"));
  CHECK_THAT(outcome.err, Contains("realm.oik:11:5: error: test \"two\" failed: the attempt failed (at tick 4)") &&
                              Contains("test \"three\" failed: a purse of 20 (in `Player[Cy]` at tick 0)"));
}

TEST_CASE("committed events are written as JSON") {
  Game game;
  game.texts.push_back("\"a\\b\"\n\xC3\xA9\xFF");
  // record Found { who: Player, tick: text, loot: int?[Good], bonus: int[Good]? }
  const std::int32_t found = game.value("Found", world_table, Kind::Int, Role::Hidden, 6);
  game.make_optional(found);
  std::vector<rt::Part>& parts = game.parts[found];
  const std::array suffixes{".who", ".tick", ".loot.grain", ".loot.coal", ".bonus.grain", ".bonus.coal"};
  for (std::int32_t part = 0; part < 6; ++part) {
    parts[part].suffix = suffixes[part];
    parts[part].path =
        part < 2 ? game.keep<std::int32_t>({-1, part}) : game.keep<std::int32_t>({-1, 1 + part / 2, 0, part % 2});
  }
  parts[0].kind = Kind::Row;
  parts[0].target = game.player;
  parts[1].kind = Kind::Text;
  parts[5].present = parts[4].present;

  const auto emit = [&](const Call& call, const std::array<std::int64_t, 6>& cells) {
    for (std::int32_t part = 0; part < 6; ++part) call.store(found, 0, cells[part], part);
    call(Emit, found);
  };
  game.scenario({game.at(3, [&](const Call& call) {
    game.remove(call, 1);
    emit(call, {1, 5, -1, -1, -1, -1});
    call(Begin);
    emit(call, {0, 0, 0, 0, 0, 0});
    call(Rollback);
    emit(call, {-1, 0, 3, -1, 4, 5});
  })});
  const ScratchFile file("old");
  CHECK(game({.ticks = 5, .scenario = "war", .events = file.path}).status == 0);
  CHECK(read_file(file.path) == R"({"tick": 3, "event": "Found", "who": "Bob", "tick_": "\"a\\b\"\u000aé\ufffd", )"
                                R"("loot": {"grain": null, "coal": null}, "bonus": null})"
                                "\n"
                                R"({"tick": 3, "event": "Found", "who": null, "tick_": "", )"
                                R"("loot": {"grain": 3, "coal": null}, "bonus": {"grain": 4, "coal": 5}})"
                                "\n");
}

TEST_CASE("the ledger totals what was committed, without overflow") {
  Game game;
  const std::int32_t gold = game.parts[game.gold][0].value.column;
  const std::int32_t stock = game.parts[game.value("stock", world_table, Kind::Real, Role::Field, 2)][0].value.column;
  game.transfers = {
      {0, -1, gold, Kind::Int}, {0, gold, gold, Kind::Int}, {0, stock, stock, Kind::Real}, {-1, gold, -1, Kind::Int}};
  game.rules.push_back({world_table, game.kernel([&](const Call& call) {
                          const bool kept = call.cell(rt::tick_cell) < 3;
                          call(Begin);
                          call(Transfer, 0, 9'000'000'000'000'000'000);
                          call(Transfer, 1, 2);
                          call(Transfer, 2, std::bit_cast<std::int64_t>(0.25), std::int64_t{1} << 32);
                          call(kept ? Commit : Rollback);
                          call(Count, 0, static_cast<std::int64_t>(kept ? rt::Outcome::Ok : rt::Outcome::Failed));
                        })});
  game.scenario({game.at(0, [](const Call& call) {
    CHECK(call.cell(rt::ledger_cell) != 0);
    call(Transfer, 3, 1);
  })});
  CHECK(game({.ticks = 5, .scenario = "war", .ledger = true}).err == R"(ledger by exchange:
  buy: 3 ok, 2 failed, 0 aborted
    added 27000000000000000000 to Player.gold
    moved 6 from Player.gold to Player.gold
    moved 0.75 from stock.coal to stock.grain
  idle: 0 ok, 0 failed, 0 aborted
  scenario war:
    took 1 from Player.gold
ledger by field:
  Player.gold: net +26999999999999999999
    +27000000000000000000 by buy
    -1 by scenario war
  stock.grain: net +0.75
    +0.75 by buy, from stock.coal
  stock.coal: net -0.75
    -0.75 by buy, to stock.grain
)");
}

TEST_CASE("a load carries on from a save") {
  Game game;
  game.scenario({game.at(1, [&](const Call& call) { game.remove(call, 0); }),
                 game.at(2, [&](const Call& call) { game.spawn(call, 4, 7); })});
  const ScratchFile save("");
  const std::string& path = save.path;
  const std::string whole = game({.ticks = 5, .seed = 7, .hash = true, .scenario = "war"}).err;
  REQUIRE(game({.ticks = 2, .seed = 7, .scenario = "war", .save = path}).status == 0);
  const Outcome rest =
      game({.ticks = 3, .watch = {"Player[3].gold", "chief"}, .hash = true, .scenario = "war", .load = path});
  CHECK(rest.out == "tick,Player[3].gold,chief\n2,7,Cy\n3,7,Cy\n4,7,Cy\n");
  CHECK(rest.err == whole);
  CHECK(game({.ticks = 3, .seed = 0, .hash = true, .scenario = "war", .load = path}).err != whole);
  CHECK(game({.ticks = 1, .set = {"cap=50"}, .watch = {"cap"}, .load = path}).out == "tick,cap\n2,50\n");

  check_refused(game({.set = {"cap=15"}, .load = path}), 3, "a purse of 20 (in `Player[Cy]` on loading)");
  check_refused(game({.set = {"cap=15"}}), 1, "a purse of 20 (in `Player[Cy]` at the start)");
  check_refused(game({.data = {"Player=a.csv"}, .load = path}), 2, "which come from the save");
  check_refused(game({.ticks = INT64_MAX, .load = path}), 2, "`--ticks` can be at most");
  check_refused(game({.drop = {"gold"}}), 2, "`--drop` needs `--load`");
  CHECK(game({.ticks = 1, .save = path, .load = path}).out == "tick\n2\n");
  CHECK(game({.ticks = 1, .load = path}).out == "tick\n3\n");
}

TEST_CASE("a save is checked before the run, and written after a fault only with --keep-going") {
  Game game;
  game.tick.push_back(game.run(game.player, [&](const Call& call) { call(Fault, game.own_guard, game.division); }));
  const ScratchFile save("old");
  check_refused(game({.save = save.path + "/below"}), 1, "below");
  CHECK((game({.save = save.path}).status == 3 && read_file(save.path) == "old"));
  CHECK((game({.keep_going = true, .save = save.path}).status == 3 && read_file(save.path) != "old"));
}

TEST_CASE("two flags cannot write to one file") {
  Game game;
  const ScratchFile file("old");
  const std::filesystem::path path = file.path;
  const std::string alias = path.parent_path() / "." / path.filename();
  check_refused(game({.out = file.path, .events = alias}), 2, "`--out` and `--events` name the same file");
  check_refused(game({.out = file.path, .load = alias}), 2, "name the same file");
  check_refused(game({.events = file.path + ".new", .save = alias + ".new"}), 2, "name the same file");
  CHECK(read_file(file.path) == "old");
}

}  // namespace
}  // namespace oikos::sim
