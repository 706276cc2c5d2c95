// The last pass, once every value has its type: exchanges, rules, tests and scenarios.
#pragma once

#include "lang/check/checker.h"

namespace oikos::checking {

void check_commands(Session& session);

}  // namespace oikos::checking
