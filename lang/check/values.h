// The third pass: a type and a checked expression for each value.
#pragma once

#include "lang/check/checker.h"

namespace oikos::checking {

/// Checks the value, after any unchecked ones that it needs.
void check_value(Session& session, int value);

}  // namespace oikos::checking
