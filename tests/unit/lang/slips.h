// Checks that a slip gets one error, in the right place, and spares the rest of the file.
#pragma once

#include <catch2/catch.hpp>
#include <string>
#include <vector>

#include "tests/unit/lang/parsed.h"

namespace oikos::testing {

struct Slip {
  std::string text, error, words;
};

inline void check_slips(const std::vector<Slip>& slips) {
  for (const Slip& slip : slips) {
    const Parsed parsed(slip.text + "\nlet next = 1\n");
    INFO(slip.text.substr(0, 80));
    CHECK(parsed.errors() == slip.error);
    CHECK_THAT(parsed.report(), Catch::Matchers::Contains(slip.words));
    CHECK_THAT(parsed.printed(), Catch::Matchers::EndsWith("\nlet next = 1\n"));
  }
}

}  // namespace oikos::testing
