#include "runtime/sim/run.h"

#include <catch2/catch.hpp>

#include "runtime/sim/data/file.h"
#include "tests/unit/runtime/sim/capture.h"

namespace oikos::sim {
namespace {

using Catch::Contains;
using namespace rt::realm;

TEST_CASE("the report holds the world's outs for the ticks asked") {
  Simulator sim;
  const Outcome all = sim({.ticks = 3});
  CHECK(all.out == "tick,income,saved\n0,1,0\n1,1,1\n2,1,2\n");
  CHECK((all.status == 0 && all.err.empty()));
  CHECK(sim({.ticks = 0, .last = true}).out == "tick,income,saved\n");
  CHECK(sim({.ticks = 8, .last = true}).out == "tick,income,saved\n7,1,7\n");
  CHECK(sim({.ticks = 8, .every = 5}).out == "tick,income,saved\n0,1,0\n5,1,5\n");
  CHECK(sim({.ticks = 8, .every = 5, .last = true}).out == "tick,income,saved\n0,1,0\n5,1,5\n7,1,7\n");
}

TEST_CASE("a row shows state as its tick began, and what flowed in it") {
  Simulator sim;
  CHECK(sim({.ticks = 2, .watch = {"Person[4].money", "Town[1].purse", "Person[1].ally", "Nation[0].twice"}}).out ==
        "tick,Person[4].money,Town[1].purse,Person[1].ally,Nation[0].twice\n0,4,5,Gaul,0.5\n1,14,25,,0.5\n");
  CHECK(sim({.ticks = 1, .watch = {"Nation[*].roll", "price[coal]", "Person[0].ally", "Person[5].town"}}).out ==
        "tick,\"Nation[Rome, Upper].roll\",Nation[Gaul].roll,price.coal,Person[0].ally,Person[5].town\n"
        "0,14,25,1,\"Rome, Upper\",2\n");
}

TEST_CASE("the hash is the same however a run is reported") {
  Simulator sim;
  const std::string hash = sim({.ticks = 8, .hash = true}).err;
  CHECK_THAT(hash, Catch::Matches("hash: [0-9a-f]{16}\n"));
  CHECK(sim({.ticks = 8, .watch = {"Nation[0].ratio"}, .every = 5, .hash = true}).err == hash);
  CHECK(sim({.ticks = 8, .seed = 1, .hash = true}).err != hash);
}

TEST_CASE("params of every kind are set") {
  Simulator sim;
  const auto row = [&](std::vector<std::string> set) {
    const std::string out =
        sim({.ticks = 1, .set = std::move(set), .watch = {"tax", "price", "cap", "motto", "staple", "open"}}).out;
    return out.substr(out.find('\n') + 1);
  };
  CHECK(row({}) == "0,0.5,1,1,,\"\",grain,false\n");
  CHECK(row({"tax=25%", "price=3", "price.coal=4", "cap=1_000", "motto=a=\"b\"", "staple=coal", "open=true"}) ==
        "0,0.25,3,4,1000,\"a=\"\"b\"\"\",coal,true\n");
  CHECK(row({"price[grain]=2", "cap=9", "cap=none", "motto=none", "staple=Good.coal"}) ==
        "0,0.5,2,1,,none,coal,false\n");
}

TEST_CASE("a wrong name or value is a wrong command line") {
  Simulator sim;
  check_refused(sim({.set = {"peple=1"}}), 2, "did you mean `people`?");
  check_refused(sim({.set = {"price.grian=1"}}), 2, "did you mean `price.grain`?");
  check_refused(sim({.set = {"treasury=1"}}), 2, "`treasury` is not a param");
  check_refused(sim({.set = {"tax"}}), 2, "has no `=`");
  check_refused(sim({.set = {"tax=none"}}), 2, "must be a number");
  check_refused(sim({.set = {"cap=1.5"}}), 2, "must be a whole number");
  check_refused(sim({.set = {"open=2"}}), 2, "must be `true` or `false`");
  check_refused(sim({.set = {"staple=oil"}}), 2, "choose from `grain`, `coal`");
  check_refused(sim({.set = {"motto=\xFF"}}), 2, "not UTF-8");
  check_refused(sim({.data = {"Natoin=a.csv"}}), 2, "did you mean `Nation`?");
  check_refused(sim({.data = {"Nation="}}), 2, "names no file");
  check_refused(sim({.watch = {"incme"}}), 2, "did you mean `income`?");
  check_refused(sim({.watch = {"Natoin[Gaul].roll"}}), 2, "did you mean `Nation`?");
  check_refused(sim({.watch = {"Nation[Gual].roll"}}), 2, "did you mean `Gaul`?");
  check_refused(sim({.watch = {"Nation[\"0\"].roll"}}), 2, "has no row `0`");
  check_refused(sim({.watch = {"Nation[Gaul].rol"}}), 2, "did you mean `roll`?");
  check_refused(sim({.watch = {"Person[6].money"}}), 2, "from 0 to 5");
  check_refused(sim({.watch = {"secret"}}), 2, "a built simulator holds only state and outs");
}

TEST_CASE("a refused start says where and why") {
  Simulator sim;
  check_refused(sim({.set = {"people=-3"}}), 1, "realm.oik:4:5: error: `Person` cannot have -3 rows");
  check_refused(sim({.set = {"towns=2"}}), 1,
                "realm.oik:10:5: error: there is no such row (in `Person[2].town` at the start)");
  check_refused(sim({.data = {"Town=no such file.csv"}}), 1, "no such file.csv: error: cannot read");
  sim.set_nations("name,wealth\nGaul,1\nGaul,2\n");
  check_refused(sim({}), 1, "nations.csv:3");

  sim.tables[Nation].data = {};
  sim.tables[Nation].rows_value = Towns;
  check_refused(sim({}), 1, "`wealth` has no start value");
  sim.parts[Name][0].required = sim.parts[Wealth][0].required = false;
  check_refused(sim({}), 1, "rows 0 and 1 of `Nation` have the same key");
  sim.parts[Tax][0].required = true;
  check_refused(sim({}), 1, "realm.oik:100:5: error: the param `tax` has no default");
}

TEST_CASE("--data replaces an entity's rows") {
  Simulator sim;
  const ScratchFile file("money\n70\n80\n");
  CHECK(sim({.ticks = 1, .data = {"Person=" + file.path}, .watch = {"Town.purse"}}).out ==
        "tick,Town[0].purse,Town[1].purse,Town[2].purse\n0,70,80,0\n");
}

TEST_CASE("--out replaces its file only once the run has started") {
  Simulator sim;
  const ScratchFile file("old");
  CHECK(sim({.set = {"towns=2"}, .out = file.path}).status == 1);
  CHECK(sim({.watch = {"Person[9].money"}, .out = file.path}).status == 2);
  CHECK(read_file(file.path) == "old");
  CHECK(sim({.ticks = 1, .out = file.path}).out.empty());
  CHECK(read_file(file.path) == "tick,income,saved\n0,1,0\n");
  check_refused(sim({.out = file.path + "/below"}), 1, "cannot write this file");
}

TEST_CASE("a report that cannot be written is an error") {
  Simulator sim;
  std::array<char, 16> room{};
  std::FILE* full = fmemopen(room.data(), room.size(), "w");
  check_refused(capture([&](const Console& console) { return run(sim.descriptor(), {}, {full, console.err}); }), 1,
                "cannot write to standard output");
  std::fclose(full);
}

TEST_CASE("a fault ends the run, unless it is to keep going") {
  Simulator sim;
  const Outcome ended = sim({.ticks = 4, .set = {"cap=23"}});
  CHECK(ended.status == 3);
  CHECK(ended.out == "tick,income,saved\n0,1,0\n1,1,1\n");
  CHECK_THAT(ended.err, Contains("realm.oik:12:5: error: 23 is too much (in `Person[3]` at tick 2)\n") &&
                            Contains("the source line") && Contains("the first of 3 faults"));

  const Outcome kept = sim({.ticks = 50, .set = {"cap=23"}, .last = true, .keep_going = true});
  CHECK(kept.status == 3);
  CHECK(kept.out == "tick,income,saved\n49,1,49\n");
  CHECK_THAT(kept.err, Contains("at tick 2)") && Contains("at tick 11)") && !Contains("at tick 12)") &&
                           Contains("the run had " + std::to_string(3 + 47 * 6) + " faults"));
}

TEST_CASE("a fault at the start is a fault") {
  Simulator sim;
  sim.before_cluster(each_row<watch_nation>, Nation);
  check_refused(sim({}), 3, "division by zero (in `Nation[Gaul].ratio` at the start)");
  const Outcome kept = sim({.ticks = 1, .keep_going = true});
  CHECK((kept.status == 3 && kept.out == "tick,income,saved\n0,1,0\n"));
}

TEST_CASE("a watched value's fault is shown once and not counted") {
  Simulator sim;
  const Outcome outcome = sim({.ticks = 2, .watch = {GENERATE("Nation[Gaul].ratio", "Nation[*].twice")}});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err,
             Contains("warning: division by zero (in `Nation[Gaul].ratio` at tick 0)") && !Contains("tick 1"));
  CHECK(sim({.ticks = 2, .watch = {"Nation[0].ratio"}}).err.empty());
}

}  // namespace
}  // namespace oikos::sim
