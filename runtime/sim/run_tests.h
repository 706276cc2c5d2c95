// Runs a model's `test` blocks.
#pragma once

#include "runtime/core/descriptor.h"
#include "runtime/sim/console.h"

namespace oikos::sim {

struct TestTally {
  int passed = 0;
  int failed = 0;

  TestTally& operator+=(const TestTally& other) {
    passed += other.passed;
    failed += other.failed;
    return *this;
  }
};

/// Runs each test on a fresh world and shows why it fails, if it does. Throws Failure for a bad data file.
TestTally run_tests(const rt::Descriptor& model, const Console& console = {});

/// Prints `N passed, N failed`, and gives the status to exit with.
ExitStatus report_tally(const TestTally& tally, const Console& console = {});

}  // namespace oikos::sim
