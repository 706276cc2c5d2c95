// The text of a model's files, and places in it.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace oikos {

/// A range of bytes in one file.
struct Span {
  std::uint32_t file = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  auto operator<=>(const Span&) const = default;
};

struct SourceFile {
  std::string path;
  std::string text;
  bool standard = false;  ///< Part of the standard library.
  std::vector<std::uint32_t> line_starts;
  std::vector<std::uint32_t> inner_bytes;  ///< The offsets of the bytes that do not start a character.
};

/// A span as people read it. Lines and columns count from 1; columns and length count characters.
struct Position {
  int line = 0;
  int column = 0;
  int length = 0;  ///< Stops at the end of the line.
  std::string_view line_text;
};

class Sources {
 public:
  std::uint32_t add(std::string path, std::string text, bool standard = false);
  [[nodiscard]] const SourceFile& file(std::uint32_t index) const { return files_[index]; }
  [[nodiscard]] std::size_t size() const { return files_.size(); }
  [[nodiscard]] std::string_view text(Span span) const;
  /// Takes logarithmic time, however long the line is.
  [[nodiscard]] Position position(Span span) const;

 private:
  std::deque<SourceFile> files_;
};

}  // namespace oikos
