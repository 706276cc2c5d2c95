#include "runtime/sim/data/message.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "runtime/sim/data/text.h"

namespace oikos::sim {
namespace {

constexpr std::string_view bold = "1";
constexpr std::string_view red = "1;31";
constexpr std::string_view yellow = "1;33";
constexpr std::string_view blue = "1;34";
constexpr std::string_view cyan = "1;36";

/// A longer line is shown in part, starting this far before the mark.
constexpr std::size_t most_characters = 120;
constexpr std::size_t lead_in = 40;

/// The terminal columns that a printable character fills.
std::size_t width_of(char32_t code) {
  struct Range {
    char32_t first, last;
    std::size_t width;
  };
  constexpr auto ranges = std::to_array<Range>({
      {0x300, 0x36F, 0},      // Combining accents
      {0x200C, 0x200D, 0},    // Joiners
      {0xFE00, 0xFE0F, 0},    // Variation selectors
      {0x2E80, 0xA4CF, 2},    // Chinese and Japanese
      {0xAC00, 0xD7A3, 2},    // Korean
      {0xFF01, 0xFF60, 2},    // Full-width forms
      {0x1F300, 0x1FAFF, 2},  // Emoji
      {0x20000, 0x3FFFD, 2},  // Rarer ideographs
  });
  for (const Range& range : ranges) {
    if (code >= range.first && code <= range.last) return range.width;
  }
  return 1;
}

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const Character next = first_character(text);
    width += width_of(next.code);
    text.remove_prefix(next.size);
  }
  return width;
}

/// Makes text printable, with `replacement` for each `kept` character.
std::string printable_except(std::string_view text, char kept, std::string_view replacement) {
  std::string shown;
  for (std::size_t at = text.find(kept); at != std::string_view::npos; at = text.find(kept)) {
    shown.append(printable(text.substr(0, at))).append(replacement);
    text.remove_prefix(at + 1);
  }
  return shown + printable(text);
}

/// A source line as it is shown, in three pieces.
struct ShownLine {
  std::string before, marked, after;
};

ShownLine show_line(const Excerpt& excerpt) {
  std::string_view rest = excerpt.line_text;
  const auto take = [&rest](std::size_t characters) {
    const std::string_view taken = rest.substr(0, skip_characters(rest, characters));
    rest.remove_prefix(taken.size());
    return printable_except(taken, '\t', "    ");
  };
  const std::size_t total = count_characters(rest);
  const std::size_t start = std::min<std::size_t>(std::max(excerpt.column, 1) - 1, total);
  const std::size_t hidden = total > most_characters && start > lead_in ? start - lead_in : 0;
  const std::size_t room = most_characters - (start - hidden);
  const std::size_t length = std::min<std::size_t>(std::max(excerpt.length, 0), room);

  rest.remove_prefix(skip_characters(rest, hidden));
  ShownLine line{.before = take(start - hidden), .marked = take(length), .after = take(room - length)};
  if (hidden > 0) line.before.insert(0, "...");
  if (!rest.empty()) line.after += "...";
  return line;
}

std::string place_of(const Excerpt& excerpt) {
  std::string place = printable(excerpt.file);
  if (excerpt.line > 0) place += ':' + std::to_string(excerpt.line);
  if (excerpt.line > 0 && excerpt.column > 0) place += ':' + std::to_string(excerpt.column);
  return place;
}

class Renderer {
 public:
  Renderer(const Message& message, bool colour) : message_(message), colour_(colour) {
    for (const Excerpt& excerpt : message.excerpts)
      gutter_ = std::max(gutter_, std::to_string(excerpt.line).size() + 1);
  }

  std::string run() {
    write_heading();
    const Excerpt* previous = nullptr;
    for (const Excerpt& excerpt : message_.excerpts) {
      write_excerpt(excerpt, previous);
      previous = &excerpt;
    }
    if (!message_.hint.empty()) {
      out_ += "  " + paint(cyan, "hint:") + " " + printable_except(message_.hint, '\n', "\n        ") + "\n";
    }
    return std::move(out_);
  }

 private:
  [[nodiscard]] std::string paint(std::string_view style, const std::string& text) const {
    return colour_ ? "\x1b[" + std::string(style) + "m" + text + "\x1b[0m" : text;
  }

  [[nodiscard]] std::string_view severity_style() const {
    if (message_.severity == "note") return cyan;
    return message_.severity == "warning" ? yellow : red;
  }

  [[nodiscard]] std::string margin(const std::string& number) const {
    return paint(blue, std::string(gutter_ - number.size(), ' ') + number + " |") + " ";
  }

  void write_heading() {
    if (!message_.excerpts.empty() && !message_.excerpts.front().file.empty()) {
      out_ += paint(bold, place_of(message_.excerpts.front()) + ":") + " ";
    }
    out_ += paint(severity_style(), message_.severity + ":") + " ";
    out_ += paint(bold, printable_except(message_.text, '\n', "\n  "));
    out_ += message_.code.empty() ? "\n" : " [" + message_.code + "]\n";
  }

  void write_excerpt(const Excerpt& excerpt, const Excerpt* previous) {
    const bool first = previous == nullptr;
    if (!first && previous->file != excerpt.file) {
      out_ += std::string(gutter_, ' ') + paint(blue, "-->") + " " + place_of(excerpt) + "\n";
      last_source_.clear();
    }
    std::string marks;
    std::size_t indent = 0;
    if (excerpt.line > 0) {
      const ShownLine line = show_line(excerpt);
      std::string source = margin(std::to_string(excerpt.line)) + line.before + line.marked + line.after + "\n";
      if (source != last_source_) out_ += source;
      last_source_ = std::move(source);
      indent = width_of(line.before);
      if (excerpt.column > 0) marks.assign(std::max<std::size_t>(width_of(line.marked), 1), first ? '^' : '-');
    }
    if (!excerpt.label.empty()) marks.append(marks.empty() ? "" : " ").append(printable(excerpt.label));
    if (marks.empty()) return;
    out_ += margin("") + std::string(indent, ' ') + paint(first ? severity_style() : blue, marks) + "\n";
  }

  const Message& message_;
  bool colour_;
  std::size_t gutter_ = 4;
  std::string last_source_;  ///< Marks on one line share its text.
  std::string out_;
};

}  // namespace

std::string render(const Message& message, bool colour) { return Renderer(message, colour).run(); }

bool use_colour() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value == nullptr ? "" : value);
  };
  return isatty(STDERR_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

}  // namespace oikos::sim
