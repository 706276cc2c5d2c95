// Values that read themselves along an `acyclic` link. The first check met them as cycles, and left them and their
// readers with no type. This finds their types, and takes the reads that are sound out of the way of the cycle check.
#pragma once

#include "lang/check/checker.h"

namespace oikos::checking {

void check_recursions(Session& session);

}  // namespace oikos::checking
