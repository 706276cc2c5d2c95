// Runs another program.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace oikos::emit {

/// Runs a program from the PATH, with no shell and with all its output going to `log`, and says whether it succeeded.
/// Throws std::system_error if it cannot be started.
bool run_process(std::vector<std::string> command, const std::filesystem::path& log);

}  // namespace oikos::emit
