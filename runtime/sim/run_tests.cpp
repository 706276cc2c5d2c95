#include "runtime/sim/run_tests.h"

#include <optional>

#include "runtime/core/world.h"
#include "runtime/sim/fault_message.h"
#include "runtime/sim/names.h"
#include "runtime/sim/output.h"
#include "runtime/sim/setup.h"

namespace oikos::sim {
namespace {

/// Why the test fails, if it does.
std::optional<Message> run_test(const rt::Descriptor& model, const Setup& setup, const rt::Script& test) {
  rt::World world(model, setup.settings());
  const std::optional<rt::Refusal> refusal = world.start(setup.input());
  if (world.faults().first) return first_fault_message(world, When::Start);
  if (refusal) throw setup.explain(world, *refusal);
  if (const auto failure = world.run_script(test)) return failure_message(world, *failure);
  if (world.faults().first) return first_fault_message(world, When::Tick);
  return std::nullopt;
}

}  // namespace

TestTally run_tests(const rt::Descriptor& model, const Console& console) {
  TestTally tally;
  if (model.tests.count == 0) return tally;
  const Setup setup(model, {});
  for (const rt::Script& test : model.tests) {
    std::optional<Message> failure = run_test(model, setup, test);
    ++(failure ? tally.failed : tally.passed);
    if (!failure) continue;
    failure->text = "test \"" + std::string(test.name) + "\" failed: " + failure->text;
    failure->excerpts.push_back(excerpt_of(test.place));
    failure->excerpts.back().label = "in this test";
    console.show(*failure);
  }
  return tally;
}

ExitStatus report_tally(const TestTally& tally, const Console& console) {
  Output(console.out).write(std::to_string(tally.passed) + " passed, " + std::to_string(tally.failed) + " failed\n");
  return tally.failed > 0 ? ExitStatus::BadInput : ExitStatus::Fine;
}

}  // namespace oikos::sim
