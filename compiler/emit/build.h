// Makes a standalone simulator of emitted C++.
#pragma once

#include <filesystem>
#include <vector>

#include "compiler/emit/simulator.h"

namespace oikos::emit {

/// Compiles what print_simulator gave, with the runtime that this program carries, into the executable `output`.
/// `native` lets it use all of this CPU. The compiler is $CXX, split at spaces; else the one that built Oikos; else
/// `c++`. Throws sim::Failure.
void build_simulator(const std::vector<Source>& sources, const std::filesystem::path& output, bool native);

}  // namespace oikos::emit
