// Makes a standalone simulator of emitted C++.
#pragma once

#include <filesystem>
#include <string>

namespace oikos::emit {

/// Compiles what print_cpp gave, with the runtime that this program carries, into the executable `output`. `native`
/// lets it use all of this CPU. The compiler is $CXX, split at spaces; else the one that built Oikos; else `c++`.
/// Throws sim::Failure.
void build_simulator(const std::string& cpp, const std::filesystem::path& output, bool native);

}  // namespace oikos::emit
