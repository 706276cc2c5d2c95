// What a simulator is built with, carried in this program. The build writes the definition with embed/main.cpp.
#pragma once

#include <span>
#include <string_view>

namespace oikos::emit {

struct EmbeddedFile {
  std::string_view path;
  std::string_view bytes;
};

/// The headers, at the paths that they are included by, then the archives in the order that they are linked.
std::span<const EmbeddedFile> runtime_files();

}  // namespace oikos::emit
