// A `conserve`'s first value is saved by name. Its name is given a fingerprint of the formulas behind the amount, so
// that a model in which they have changed does not take an old total for its own.
#pragma once

#include "lang/check/workspace.h"

namespace oikos::checking {

void name_baselines(Workspace& space);

}  // namespace oikos::checking
