// The arithmetic and the form of a profile, from made-up timings.
#include "runtime/sim/profile.h"

#include <catch2/catch.hpp>

#include "tests/unit/runtime/core/sketch.h"

namespace oikos::sim {
namespace {

using namespace std::chrono_literals;

struct Profiled : rt::Sketch {
  std::string text(std::int64_t ticks, rt::Clock::duration spent) {
    rt::Descriptor model = descriptor();
    model.shares = rt::list_of(shares);
    rt::World world(model);
    REQUIRE(!world.start());
    timings.kernels.resize(model.kernels.count);
    return profile_text(world, timings, ticks, spent);
  }

  std::int32_t town = entity("Town", 10);
  std::int32_t pop = entity("Pop", 100);
  std::vector<rt::Share> shares;
  rt::Timings timings;
};

TEST_CASE("a kernel's time is shared by operations times rows", "[profile]") {
  Profiled model;
  // Of kernel 0's 1,000 operations, these have 600, 300 and 100.
  model.shares = {{0, {model.pop, 6}, model.town, "", "people"},
                  {0, {model.town, 30}, model.town, "farm.plough.", "farm.plough.furrows"},
                  {0, {model.town, 10}, model.town, "farm.", "farm.crop"},
                  {1, {rt::world_table, 5}, rt::world_table, "levy.", "levy.tax"},
                  {2, {model.pop, 1}, model.pop, "", "buy or sell"}};
  model.rules = {{model.pop, 2}};
  model.timings = {.kernels = {20ms, 1ms, 9ms}, .settling = 4ms, .regrouping = 2ms, .waiting = 3ms};
  CHECK(model.text(2, 40ms) == R"(profile: 20.000 ms a tick, over 2 ticks on 1 thread
by entity:
    10.000 ms   50.0%  Town
     4.500 ms   22.5%  Pop
     0.500 ms    2.5%  world
by node:
     4.000 ms   20.0%  Town.farm
     3.000 ms   15.0%  Town.farm.plough
     0.500 ms    2.5%  levy
by value:
     6.000 ms   30.0%  Town.people
     3.000 ms   15.0%  Town.farm.plough.furrows
     1.000 ms    5.0%  Town.farm.crop
     0.500 ms    2.5%  levy.tax
by exchange:
     4.500 ms   22.5%  buy or sell
in the runtime:
     2.000 ms   10.0%  settling
     1.000 ms    5.0%  regrouping
     2.000 ms   10.0%  reports, scenarios and the rest
     1.500 ms    7.5%  waiting for workers, within the above
)");
}

TEST_CASE("a long list keeps its costliest lines, and a short tick is in microseconds", "[profile]") {
  Profiled model;
  for (std::int32_t cost = 1; cost <= 25; ++cost) {
    const std::string name = "v" + std::to_string(cost) + '\0';
    model.shares.push_back({0, {model.pop, cost}, model.pop, "", model.keep<char>({name.begin(), name.end()}).items});
  }
  model.timings.kernels = {325us};
  const std::string text = model.text(1, 500us);
  CHECK_THAT(text, Catch::Contains("by value, the first 20 of 25:\n    25.000 us    5.0%  Pop.v25\n"));
  CHECK_THAT(text, Catch::Contains("Pop.v6\nin the runtime:"));
}

}  // namespace
}  // namespace oikos::sim
