#include "runtime/sim/data/file.h"

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "runtime/sim/data/message.h"

namespace oikos::sim {

std::string read_file(const std::filesystem::path& path) {
  std::string bytes;
  std::error_code sizeless;
  if (const auto size = std::filesystem::file_size(path, sizeless); !sizeless) bytes.reserve(size);
  std::ifstream file(path, std::ios::binary);
  std::array<char, 65536> block{};
  while (file.read(block.data(), block.size()).gcount() > 0) bytes.append(block.data(), file.gcount());
  if (!file.eof()) {
    const std::string reason = std::generic_category().message(errno);
    throw Failure(ExitStatus::BadInput, {{.text = "cannot read this file: " + reason, .excerpts = {{path.string()}}}});
  }
  return bytes;
}

}  // namespace oikos::sim
