// Keeps a run from writing one of its files over another.
#pragma once

#include "runtime/sim/run.h"

namespace oikos::sim {

/// Throws Failure if two of --out, --events, --save and --load name one file. Only --save may replace what is loaded.
void refuse_shared_paths(const Options& options);

/// Throws Failure if both name one file.
void refuse_to_overwrite(const std::string& input, const std::string& output);

}  // namespace oikos::sim
