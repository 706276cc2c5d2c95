// Where a report goes. No failure to write passes unnoticed.
#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace oikos::sim {

/// The width of the terminal that `file` is, if it is one.
std::optional<int> terminal_width(std::FILE* file);

/// Each member throws Failure with the system's reason.
class Output {
 public:
  /// Replaces the file at `path`, or takes `standard` if the path is empty.
  explicit Output(std::FILE* standard, std::string path = {});

  [[nodiscard]] std::FILE* file() const { return file_; }
  void write(std::string_view text);
  void close();

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void check(bool done) const;

  std::string path_;
  std::unique_ptr<std::FILE, Closer> own_;
  std::FILE* file_;
};

}  // namespace oikos::sim
