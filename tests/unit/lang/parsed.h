// A model parsed from a string, and the ways in which tests look at it.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "lang/parse/load.h"
#include "lang/syntax/print.h"

namespace oikos::testing {

struct Parsed {
  explicit Parsed(std::string text, std::string path = "m.oik")
      : program(load_program(sources, sources.add(std::move(path), std::move(text)), diagnostics)) {}

  [[nodiscard]] std::string report() const { return render_text(diagnostics, sources, false); }
  [[nodiscard]] std::string printed() const { return ast::print(program); }

  /// "line:column code" for each error, in the order found.
  [[nodiscard]] std::string errors() const {
    std::string list;
    for (const Diagnostic& error : diagnostics) {
      const Position at = sources.position(error.span);
      list += (list.empty() ? "" : ", ") + std::to_string(at.line) + ":" + std::to_string(at.column) + " ";
      list += code_name(error.code);
    }
    return list;
  }

  template <class Node>
  [[nodiscard]] const Node& statement(std::size_t index) const {
    return std::get<Node>(program.statements.at(index).node);
  }

  Sources sources;
  Diagnostics diagnostics;
  ast::Program program;
};

/// The canonical text of some statements without its last line end, or their errors.
inline std::string canonical(const std::string& text) {
  const Parsed parsed(text);
  const std::string printed = parsed.printed();
  return parsed.diagnostics.empty() ? printed.substr(0, printed.size() - 1) : parsed.report();
}

inline std::string repeat(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

/// `pattern` with `word` in place of each `@`.
inline std::string with_word(const std::string& pattern, const std::string& word) {
  std::string text;
  for (const char c : pattern) text += c == '@' ? word : std::string(1, c);
  return text;
}

/// Pairs of an input and what it must give.
using Examples = std::vector<std::pair<std::string, std::string>>;

}  // namespace oikos::testing
