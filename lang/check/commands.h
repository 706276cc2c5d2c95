// The last pass, once every value has its type: exchanges, rules, tests and scenarios.
#pragma once

#include "lang/check/checker.h"

namespace oikos::checking {

void check_commands(Session& session);

/// Lists the exchanges that have been checked, and gives each a count of its attempts.
void name_exchanges(Workspace& space);

}  // namespace oikos::checking
