// The whole driver of a built simulator, so that its generated source needs only a one-line `main`.
#pragma once

#include "runtime/core/descriptor.h"

namespace oikos::sim {

/// `sim FLAGS` behaves as `oikos run MODEL FLAGS`, and `sim test` as `oikos test MODEL`. Returns the exit status.
int simulator_main(const rt::Descriptor& model, int argc, char** argv);

}  // namespace oikos::sim
