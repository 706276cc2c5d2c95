// A new folder that only this user can enter, removed with all that it holds.
#pragma once

#include <filesystem>
#include <string_view>

namespace oikos::emit {

/// Throws std::system_error when the file system refuses.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Writes a file at a path within the folder, and returns its whole path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes);

 private:
  std::filesystem::path path_;
};

}  // namespace oikos::emit
