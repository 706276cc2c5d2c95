// A file as a list of words and symbols, with its line structure and its brackets worked out.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "lang/source/source.h"
#include "lang/syntax/keywords.h"

namespace oikos::parse {

/// Other languages have these. Each is one Foreign token.
inline constexpr auto in_place_operators = ast::words("+=", "-=", "*=", "/=");

enum class TokenKind : std::uint8_t {
  Name,
  Reserved,
  Number,  ///< Anything that starts like one.
  Text,
  Symbol,
  Opener,
  Closer,
  UnclosedText,
  Foreign,  ///< No part of the language. It is reported only if the grammar gets that far.
  End,
};

struct Token {
  std::string_view text;
  TokenKind kind;
  bool starts_line = false;
  bool breaks = false;          ///< It starts a line that does not continue the one before.
  bool unpaired = false;        ///< A bracket with no partner.
  std::uint32_t group_end = 0;  ///< For an opener: the token after its partner, or after what it seems to enclose.

  [[nodiscard]] bool is_arrow() const { return text == "->" || text == "~>"; }
  [[nodiscard]] bool ends_body() const { return kind == TokenKind::End || (text == "}" && !unpaired); }
  [[nodiscard]] bool ends_statement() const { return breaks || text == ";" || ends_body(); }
};

/// Splits valid UTF-8 into tokens. The last is `End`.
std::vector<Token> lex(std::string_view text);

class Tokens {
 public:
  Tokens(const Sources& sources, Span range);

  [[nodiscard]] const Sources& sources() const { return sources_; }

  /// Every index past the last token gives `End`.
  const Token& operator[](std::size_t index) const { return tokens_[std::min(index, tokens_.size() - 1)]; }

  [[nodiscard]] Span span(std::uint32_t index) const;

  /// The spaces and comments before a token.
  [[nodiscard]] std::string_view gap_before(std::uint32_t index) const;

  /// The next token, or the one after the whole group if this one opens brackets.
  [[nodiscard]] std::uint32_t after(std::uint32_t index) const;

  /// The token after the statement that starts at `first`, judged by lines and brackets alone.
  [[nodiscard]] std::uint32_t statement_end(std::uint32_t first) const;

  /// The first of these symbols in that statement, outside brackets; or "".
  [[nodiscard]] std::string_view find(std::uint32_t first, std::span<const std::string_view> symbols) const;

  /// Whether that statement has a `->` or `~>` outside brackets.
  [[nodiscard]] bool has_arrow(std::uint32_t first) const;

  /// A name that cannot be the keyword of a clause.
  [[nodiscard]] bool is_plain_name(std::uint32_t index) const;

  /// A keyword and a name that can be nothing but a declaration.
  [[nodiscard]] bool starts_declaration(std::uint32_t index) const;

  /// A name with a `(` straight after it, and no space between.
  [[nodiscard]] bool touches_arguments(std::uint32_t index) const;

  /// A `(` with a comma of its own.
  [[nodiscard]] bool opens_list(std::uint32_t index) const;

  /// Whether the step that starts here is nothing but `name(...)`, and perhaps its message.
  [[nodiscard]] bool is_lone_call(std::uint32_t first) const;

  /// Whether a word such as `take` is a keyword at the start of this step, and not the name of an exchange or a value.
  [[nodiscard]] bool is_step_keyword(std::uint32_t first) const;

 private:
  [[nodiscard]] bool continues_line(std::uint32_t index) const;

  const Sources& sources_;
  Span range_;
  std::vector<Token> tokens_;
};

/// The size of the `{...}` that a text has at the front of `rest`, with the texts and braces within it. 0 if it is not
/// closed on its line, or is nested too deeply.
std::size_t hole_size(std::string_view rest);

/// A keyword that a declared name follows.
bool is_declaring(const Token& token);

}  // namespace oikos::parse
