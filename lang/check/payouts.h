// What `share` or `ration` gives would change as an exchange paid it out, so no exchange may read it.
#pragma once

#include "lang/check/workspace.h"

namespace oikos::checking {

void check_payouts(Workspace& space);

}  // namespace oikos::checking
