// A data file as UTF-8 text, and the errors found in it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/sim/data/message.h"

namespace oikos::sim::csv {

/// A place is a view of the document's text, or `whole_file`.
inline constexpr std::string_view whole_file{};

class Document {
 public:
  /// Past this many, errors are only counted.
  static constexpr std::size_t most_errors = 10;

  /// `bytes` must outlive the document. Throws Failure unless they are UTF-8, or UTF-16 with a byte-order mark.
  Document(std::string_view path, std::string_view bytes);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  [[nodiscard]] std::string_view text() const { return text_; }

  /// A second place that an error shows.
  struct Label {
    std::string_view place;
    std::string_view text;
  };

  void error(std::string_view place, std::string text, std::string hint = "", Label label = {});

  /// Whether the next error will be shown, and so is worth a costly hint.
  [[nodiscard]] bool shows_errors() const { return error_count_ < most_errors; }

  /// Counts errors that come after all that are shown.
  void count_errors(std::size_t count) { error_count_ += count; }

  /// The errors shown, then a count of the rest.
  [[nodiscard]] std::vector<Message> messages() const;

  /// Throws Failure if there has been an error.
  void stop_on_errors() const;

  /// Throws Failure, with this as its last error.
  [[noreturn]] void fail(std::string_view place, std::string text, std::string hint = "");

 private:
  void decode_utf16();
  void check_utf8();
  [[nodiscard]] Excerpt excerpt(Label label) const;

  std::string path_;
  std::string decoded_;
  std::string_view text_;
  std::vector<Message> shown_;
  std::size_t error_count_ = 0;
};

}  // namespace oikos::sim::csv
