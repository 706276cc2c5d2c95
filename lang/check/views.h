// Views, and the texts that they make.
#pragma once

#include "lang/check/checker.h"

namespace oikos::checking {

/// Adds to the model those that can be asked for. One of the standard library's may rely on names that the model
/// lacks, and is then left out with no error. So call it after all else that checks functions.
void check_views(Session& session, Diagnostics& diagnostics);

}  // namespace oikos::checking
