// Errors as people read them: a place, its source line, labels and a hint.
#pragma once

#include <cstddef>
#include <exception>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace oikos::sim {

/// A marked part of one line of a file. Line and column count from 1, and column and length count characters.
/// A line of 0 stands for the whole file, and a column of 0 for the whole line.
struct Excerpt {
  std::string file;
  int line = 0;
  int column = 0;
  int length = 0;
  std::string line_text{};
  std::string label{};
};

struct Message {
  std::string text;
  std::vector<Excerpt> excerpts{};  ///< The first is the message's own place.
  std::string hint{};
  std::string severity = "error";
  std::string code{};
};

/// `file:line:column: error: text [code]`, then the excerpts and the hint. It ends with a line end.
std::string render(const Message& message, bool colour);

/// Whether standard error is a terminal that wants colour.
bool use_colour();

/// The fewest insertions, deletions, changes and swaps of neighbours that turn `a` into `b`, or `limit + 1` if more.
std::size_t edit_distance(std::u32string_view a, std::u32string_view b, std::size_t limit);

/// The candidate that `name` is most likely a misspelling of, ignoring case. The first of equals wins.
std::optional<std::string> closest_name(std::string_view name, std::span<const std::string> candidates);

enum class ExitStatus : unsigned char { Fine = 0, BadInput = 1, BadCommand = 2, Fault = 3 };

/// Ends a command.
struct Failure : std::exception {
  Failure(ExitStatus status, std::vector<Message> messages) : status(status), messages(std::move(messages)) {}
  [[nodiscard]] const char* what() const noexcept override { return messages.front().text.c_str(); }

  ExitStatus status;
  std::vector<Message> messages;
};

}  // namespace oikos::sim
