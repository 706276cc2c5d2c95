#include <algorithm>
#include <catch2/catch.hpp>
#include <map>

#include "runtime/core/state_hash.h"
#include "tests/unit/runtime/core/sketch.h"

namespace oikos::rt {
namespace {

using Integers = std::vector<std::int64_t>;
using enum Service;

void remove_rows(const Call& call, std::int32_t table, const Integers& ids) {
  call(Begin);
  for (const std::int64_t id : ids) call(Remove, table, call(FindId, table, id));
  call(Service::Commit);
}

/// `entity Player rows 4 { state gold: int = id; link friend: Player? = Player[3]; invariant gold <= cap }`
struct Players : Sketch {
  Players() {
    start_value(cap, [](std::int64_t) { return 10; });
    start_value(gold, [](std::int64_t id) { return id; });
    start_value(links[pal].value, [](std::int64_t) { return 3; });
    invariants.push_back(run(player, for_each_slot([this](const Call& call, std::int64_t slot) {
                               if (call.get(gold, slot) > call.get(cap))
                                 call(Service::Fault, own_guard, too_rich, slot);
                               if (needs_friend && call.get(links[pal].value, slot) < 0)
                                 call(Service::Fault, own_guard, lonely, slot);
                             })));
  }

  std::int32_t cap = value("cap", world_table, Kind::Int, Role::Param);
  std::int32_t player = entity("Player", 4);
  std::int32_t gold = value("gold", player, Kind::Int);
  std::int32_t pal = link("friend", player, player, OnRemoval::Clear, false);
  std::int32_t own_guard = guard(player);
  std::int32_t too_rich = site(Severity::Broken, {{"holds ", gold}});
  std::int32_t lonely = site(Severity::Broken, {{"lonely", -1}});
  bool needs_friend = false;
};

TEST_CASE("a cascade goes to any depth, round a cycle, and is undone") {
  constexpr std::int64_t length = 200'000;
  Sketch sketch;
  const std::int32_t chain = sketch.entity("Chain", length);
  const std::int32_t next = sketch.link("next", chain, chain, OnRemoval::Cascade, GENERATE(false, true));
  sketch.start_value(sketch.links[next].value, [](std::int64_t id) { return (id + 1) % length; });
  World world(sketch.descriptor());
  REQUIRE_FALSE(world.start());
  const std::uint64_t hash = state_hash(world);
  sketch.act(world, [&](const Call& call) {
    call(Begin);
    CHECK(call(Remove, chain, 5) == 1);
    CHECK(call.rows(chain) == 0);
    call(Rollback);
  });
  CHECK(state_hash(world) == hash);
}

TEST_CASE("births keep every column's contents, and blocks follow") {
  Sketch sketch;
  const std::int32_t ant = sketch.entity("Ant", 3);
  const std::int32_t blocks = sketch.blocks(ant);
  const std::int32_t choice = sketch.value("choice", ant, Kind::Int, Role::Out, 2);
  sketch.tick.push_back(sketch.run(
      ant, for_each_slot([&](const Call& call, std::int64_t slot) { call.store(choice, slot, 2000 + slot, 1); })));
  sketch.rules.push_back({ant, sketch.kernel(for_each_slot([&](const Call& call, std::int64_t slot) {
                            call(Begin);
                            for (std::int64_t born = 0; born < call.get(choice, slot, 1); ++born) call(Spawn, ant);
                            call(Service::Commit);
                          }))});
  sketch.rules.push_back({ant, sketch.kernel([](const Call& call) { CHECK(call.end == 3); })});
  World world(sketch.descriptor());
  REQUIRE_FALSE(world.start());
  world.run(1);
  CHECK(world.rows(ant) == 3 + 2000 + 2001 + 2002);
  CHECK(world.rows(blocks) == 2);
}

TEST_CASE("a birth past the memory limit is refused, and harms nothing") {
  Players sketch;
  World world(sketch.descriptor(), {.memory_limit = 10'000});
  REQUIRE_FALSE(world.start());
  sketch.act(world, [&](const Call& call) {
    call(Begin);
    std::int64_t born = 0;
    while (born < 10'000 && call(Spawn, sketch.player) >= 0) ++born;
    call(Service::Commit);
    CHECK((born > 100 && born < 10'000 / 26));  // A player takes 26 bytes.
    CHECK((call.rows(sketch.player) == 4 + born && call.get(sketch.gold, 3) == 3));
  });
}

TEST_CASE("a row that is gone is recalled as a dead slot, which no birth takes") {
  Players sketch;
  World world(sketch.descriptor());
  REQUIRE_FALSE(world.start());
  sketch.act(world, [&](const Call& call) {
    const std::int32_t player = sketch.player;
    remove_rows(call, player, {1});
    CHECK(call(Recall, player, 1) == 1);
    CHECK(call(Run, 1) == 1);
    CHECK(call(Recall, player, 2) == 1);
    const std::int64_t gone = call(Recall, player, 1);
    call(Begin);
    const std::int64_t born = call(Spawn, player);
    call(Service::Commit);
    CHECK((call.at(sketch.tables[player].dead, gone) == 1 && call.id(player, gone) == 1));
    CHECK((call(Recall, player, 1) == gone && call(FindId, player, 1) == -1));
    CHECK((born != gone && call(FindId, player, 4) == born && call.rows(player) == 4));
  });
  world.settle();
  CHECK(world.id(sketch.player, 3) == 4);
}

TEST_CASE("Verify blames the last step that wrote a row, and the earliest such") {
  Players sketch;
  World world(sketch.descriptor());
  REQUIRE_FALSE(world.start());
  Integers verdict;
  const auto attempt = [&](const std::vector<Body>& steps) {
    sketch.act(world, [&](const Call& call) {
      call.cell(step_cell) = 99;
      call(Begin);
      for (std::int64_t step = 0; step < std::ssize(steps); ++step) {
        call.cell(step_cell) = step;
        steps[step](call);
      }
      verdict = {call(Verify), call.cell(step_cell)};
      call(Rollback);
      CHECK(call.cell(step_cell) == 99);
    });
    CHECK(world.faults().count == 0);
    return verdict;
  };
  const auto set = [&](std::int32_t value, std::int64_t slot, std::int64_t to) {
    return [=](const Call& call) { call.set(value, slot, to); };
  };
  const auto remove = [&](std::int64_t slot) {
    return [&, slot](const Call& call) { call(Remove, sketch.player, slot); };
  };
  const auto nested = [&](const Call& call) {
    call(Begin);
    call.cell(step_cell) = 7;
    call.set(sketch.gold, 0, 11);
    call(Service::Commit);
  };
  const std::int32_t gold = sketch.gold;
  const std::int64_t too_rich = sketch.too_rich + 1;
  CHECK(attempt({set(gold, 0, 11), set(gold, 0, 10)})[0] == 0);
  CHECK(attempt({set(gold, 0, 11), remove(0)})[0] == 0);
  CHECK(attempt({set(gold, 0, 11), set(gold, 2, 11), set(gold, 0, 12), set(gold, 1, 0)}) == Integers{too_rich, 1});
  CHECK(attempt({set(gold, 1, 0), nested, set(gold, 1, 0)}) == Integers{too_rich, 1});
  CHECK(attempt({set(sketch.cap, 0, 2), set(gold, 1, 0)}) == Integers{too_rich, 0});
  CHECK(attempt({set(sketch.cap, 0, 2), remove(3)})[0] == 0);
  sketch.needs_friend = true;
  CHECK(attempt({remove(0), remove(3), set(sketch.cap, 0, 9)})[0] == sketch.lonely + 1);
  CHECK(attempt({set(gold, 1, 0), [&](const Call& call) { call(Spawn, sketch.player); }, remove(0)}) ==
        Integers{sketch.lonely + 1, 1});
}

TEST_CASE("a false invariant is an error at the start, and a fault after a load or a latch") {
  Players sketch;
  sketch.tick.push_back(sketch.run(sketch.player, [&](const Call& call) { call.store(sketch.gold, 2, 11); }));
  const Input low_cap{{world_table, 1, {{sketch.cap, 0, {Given::Value}, {{2}}}}}};
  CHECK(World(sketch.descriptor()).start(low_cap));

  World loaded(sketch.descriptor(), {.loaded = true});
  CHECK_FALSE(loaded.start(low_cap));
  CHECK((loaded.faults().count == 1 && loaded.faults().first->row_name == "3"));

  World world(sketch.descriptor());
  REQUIRE_FALSE(world.start());
  world.run(5);
  CHECK((world.tick() == 1 && world.faults().first->row_name == "2" && !world.faults().first_error));
}

TEST_CASE("a load sets ids and the presence of delayed values, and excuses start values that it overrides") {
  Sketch sketch;
  const std::int32_t ant = sketch.entity("Ant", 0);
  const std::int32_t delay = sketch.value("delay", ant, Kind::Int, Role::Memory);
  sketch.make_optional(delay);
  sketch.parts[delay][0].turn = 0;
  const std::int32_t guard = sketch.guard(ant, -1, delay);
  const std::int32_t site = sketch.site(Severity::Fault, {});
  sketch.start.push_back(sketch.run(ant, [&](const Call& call) { call(Service::Fault, guard, site, 1); }));

  const Given second = GENERATE(Given::None, Given::No);
  World world(sketch.descriptor(), {.tick = 40, .loaded = true});
  REQUIRE_FALSE(world.start({{world_table, 1}, {ant, 2, {{delay, 0, {Given::Value, second}, {{7}, {}}}}, {3, 8}, 12}}));
  CHECK((world.tick() == 40 && world.id(ant, 1) == 8 && world.next_id(ant) == 12));
  const PartReader reader = world.reader(sketch.parts[delay][0]);
  CHECK((reader[0].value().integer == 7 && !reader[1]));
  CHECK((second == Given::None ? world.faults().count == 0 : world.faults().first->row_name == "8"));
}

TEST_CASE("the hash tells ids and next ids apart") {
  Sketch sketch;
  const std::int32_t ant = sketch.entity("Ant", 0);
  const auto hash = [&](const Integers& ids, std::int64_t next_id) {
    World world(sketch.descriptor(), {.loaded = true});
    REQUIRE_FALSE(world.start({{ant, 2, {}, ids, next_id}}));
    return state_hash(world);
  };
  CHECK(hash({}, 3) == hash({0, 1}, 3));
  CHECK(hash({}, 3) != hash({0, 2}, 3));
  CHECK(hash({}, 3) != hash({}, -1));
}

TEST_CASE("versions and the epoch grow with whatever could make a cache stale") {
  Players sketch;
  World world(sketch.descriptor());
  REQUIRE_FALSE(world.start());
  sketch.act(world, [&](const Call& call) {
    const auto grows = [&](std::int32_t cell, Service service, std::int64_t a = 0, std::int64_t b = 0) {
      const std::int64_t before = call.cell(cell);
      call(service, a, b);
      return call.cell(cell) > before;
    };
    const auto version = [&](std::int32_t value) {
      return sketch.columns[sketch.parts[value][0].value.column].version_cell;
    };
    const std::int32_t of_link = version(sketch.links[sketch.pal].value);
    const std::int32_t of_rows = sketch.tables[sketch.player].version_cell;
    for (const std::int32_t cell : {version(sketch.gold), of_link, of_rows}) {
      call(Begin);
      call.set(sketch.gold, 0, 1);
      CHECK(grows(of_rows, Spawn, sketch.player));
      CHECK(grows(of_link, Remove, sketch.player, 3));
      CHECK(grows(of_link, SetLink, sketch.pal, 1));
      CHECK(grows(cell, Rollback));
    }
    CHECK(grows(epoch_cell, Run, 1));
  });
}

TEST_CASE("scratch lists grow, and shuffle evenly") {
  ScratchLists lists;
  lists.put(3, 5, 42);
  CHECK((lists.get(3, 5) == 42 && lists.get(3, 6) == 0 && lists.get(9, 0) == 0));
  std::map<Integers, int> orders;
  for (std::uint64_t key = 0; key < 6000; ++key) {
    lists.shuffle(3, 3, key);
    ++orders[{lists.get(3, 0), lists.get(3, 1), lists.get(3, 2)}];
  }
  CHECK(orders.size() == 6);
  for (const auto& [order, count] : orders) {
    CHECK(std::ranges::is_permutation(order, Integers{0, 1, 2}));
    CHECK(std::abs(count - 1000) < 120);  // Four standard deviations.
  }
}

}  // namespace
}  // namespace oikos::rt
