// Reads a file, or says why it cannot be read.
#pragma once

#include <filesystem>
#include <string>

namespace oikos::sim {

/// All of the file's bytes. Throws Failure with the system's reason.
std::string read_file(const std::filesystem::path& path);

}  // namespace oikos::sim
