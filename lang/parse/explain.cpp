#include "lang/parse/explain.h"

#include <fmt/format.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "lang/parse/brackets.h"
#include "lang/syntax/keywords.h"
#include "runtime/sim/data/text.h"

namespace oikos::parse {
namespace {

using ast::is_among;
using ast::words;

constexpr std::string_view minus_hint =
    "a line that starts with a minus continues the one before; to start a statement with one, use parentheses";

/// What other languages, and word processors, have in place of ours.
std::string_view hint_for_foreign(std::string_view text) {
  struct Slip {
    std::array<std::string_view, 5> spellings;
    std::string_view hint;
  };
  static constexpr auto slips = std::to_array<Slip>({
      {{"&&", "&"}, "write `and`"},
      {{"||", "|"}, "write `or`"},
      {{"!"}, "write `not`"},
      {{"**"}, "write `^` for a power"},
      {{"==="}, "write `==`"},
      {{"!==", "<>", "~=", "≠"}, "write `!=`"},
      {{"≤"}, "write `<=`"},
      {{"≥"}, "write `>=`"},
      {{":="}, "write `=`"},
      {{"−", "–", "—"}, "write a plain `-`"},
      {{"×", "·"}, "write `*`"},
      {{"÷"}, "write `/`"},
      {{"→"}, "write `->`"},
      {{"~"}, "a delayed edge is written `~>`"},
      {{"/*"}, "a comment starts with `#`"},
      {{"\\"}, "a statement goes on by itself after an operator or within brackets"},
      {{"'", "`"}, "text goes in double quotes: \"like this\""},
      {{"“", "”", "„", "‘", "’"}, "text goes in straight double quotes, not curly ones: \"like this\""},
      {{"+=", "-=", "*=", "/="}, "state changes along a delayed edge, as in `total + 1 ~> total`"},
  });
  for (const Slip& slip : slips) {
    if (is_among(text, slip.spellings)) return slip.hint;
  }
  return {};
}

/// Errors that lie in the token itself, whatever was expected.
std::optional<Diagnostic> explain_token(const Tokens& tokens, std::uint32_t index) {
  const Token& token = tokens[index];
  Diagnostic error{Code::Syntax, tokens.span(index), {}};
  if (token.kind == TokenKind::UnclosedText) {
    error.message = "this text is never closed";
    return error.hint("end it with `\"` on the same line");
  }
  if (token.kind == TokenKind::Foreign) {
    error.message = sim::quote(token.text) + " is not part of the language";
    return error.hint(std::string(hint_for_foreign(token.text)));
  }
  if (token.kind == TokenKind::Closer && token.unpaired) {
    error.message = sim::quote(token.text) + " closes nothing";
    return error;
  }
  return std::nullopt;
}

std::uint32_t line_start(const Tokens& tokens, std::uint32_t index) {
  while (!tokens[index].starts_line) --index;
  return index;
}

/// A `//` on the line of `index`, and not after it, that is more likely a comment than a division.
std::optional<std::uint32_t> find_slashes(const Tokens& tokens, std::uint32_t index) {
  const auto is_word = [&](std::uint32_t at) {
    return (tokens[at].kind == TokenKind::Name || tokens[at].kind == TokenKind::Reserved) && !tokens[at].starts_line;
  };
  for (std::uint32_t at = line_start(tokens, index); at <= index; ++at) {
    if (tokens[at].text != "//") continue;
    const bool prose = is_word(at + 1) && is_word(at + 2) && index <= at + 3;
    if (tokens[at].starts_line || at == index || prose) return at;
  }
  return std::nullopt;
}

Diagnostic explain_slashes(const Tokens& tokens, std::uint32_t index) {
  return Diagnostic{Code::Syntax, tokens.span(index), "`//` divides, and does not start a comment"}.hint(
      "a comment starts with `#`");
}

bool ends_value(const Token& token) {
  return token.kind == TokenKind::Name || token.kind == TokenKind::Number || token.kind == TokenKind::Closer ||
         token.kind == TokenKind::Text;
}

/// A guess at what was meant, from the tokens around the mismatch.
std::string hint_for_slip(const Tokens& tokens, const Mismatch& mismatch) {
  const std::uint32_t at = mismatch.token;
  if (at == 0) return {};
  const Token& found = tokens[at];
  const Token& before = tokens[at - 1];
  if (before.text == "%" && at >= 2 && tokens[at - 2].kind == TokenKind::Number) {
    return "`%` is the remainder of a division; write 5% as 0.05";
  }
  const bool ended_early = found.is_arrow() || found.text == "}";
  if (ended_early && tokens[line_start(tokens, at - 1)].text == "-") return std::string(minus_hint);
  if (mismatch.at_line_end) return found.text == "{" ? "put the `{` on this line" : "";

  if (found.kind == TokenKind::Reserved && mismatch.expected.ends_with("name")) {
    return sim::quote(found.text) + " is reserved, so it cannot be a name";
  }
  if (is_among(found.text, words("elif", "elseif", "elsif"))) return "write `else if`";
  if (found.text == "<" && before.text == "=") return "write `<=`";
  if (!ends_value(before)) return {};
  if (at >= 2 && tokens.starts_declaration(at - 2)) {
    const bool split = found.text == "-" || (found.kind == TokenKind::Name && tokens[at + 1].text == "=");
    return split ? "join the words of a name with `_`" : "";
  }
  if (found.text == "=" && !is_among(mismatch.expected, words("`:`", "`=>`", "`in`"))) {
    return "to compare two values, write `==`";
  }
  if (found.text == "=>") return "to compare, write `>=`; an edge is `->` or `~>`";
  if (found.text == "?") return "a choice is written `if c then a else b`";
  if (before.kind != TokenKind::Number || found.starts_line || !mismatch.hint.empty()) return {};
  if (found.text == "," && tokens[at + 1].kind == TokenKind::Number) {
    return "a number has a point for decimals and `_` between thousands: 1_000.5";
  }
  if (tokens.is_plain_name(at) && !tokens.starts_declaration(at)) {
    return fmt::format("to give a unit, write `{0} as {1}`; to multiply, `{0} * {1}`", before.text, found.text);
  }
  return {};
}

std::optional<std::string> closest_keyword(std::string_view word) {
  std::vector<std::string> keywords{"use", "test", "when", "attempt"};
  keywords.insert(keywords.end(), ast::role_words.begin(), ast::role_words.end());
  keywords.emplace_back("include");
  keywords.insert(keywords.end(), ast::declaring_words.begin(), ast::declaring_words.end());
  keywords.insert(keywords.end(), ast::guard_words.begin(), ast::guard_words.end());
  if (is_among(word, words("def", "func", "function"))) return "fn";
  if (is_among(word, words("import", "require"))) return "use";
  if (word == "var") return "state";
  std::erase(keywords, word);
  return sim::closest_name(word, keywords);
}

std::optional<std::string> closest_step_keyword(std::string_view word) {
  std::vector<std::string> keywords{"let", "out", "attempt"};
  keywords.insert(keywords.end(), ast::step_words.begin(), ast::step_words.end());
  keywords.insert(keywords.end(), ast::behaviour_words.begin(), ast::behaviour_words.end());
  if (is_among(word, words("delete", "destroy", "kill"))) return "remove";
  if (is_among(word, words("new", "create"))) return "spawn";
  if (is_among(word, words("check", "ensure"))) return "require";
  if (word == "var") return "let";
  if (word == "return") return "out";
  if (word == "when") return "if";
  std::erase(keywords, word);
  return sim::closest_name(word, keywords);
}

std::string hint_for_step(const Tokens& tokens, std::uint32_t first) {
  const std::string_view word = tokens[first].text;
  if (tokens.has_arrow(first)) return "an edge is no step; write `set x = value`, or use `add` or `take`";
  if (tokens[first].kind == TokenKind::Name && tokens[first + 1].kind == TokenKind::Name && !tokens[first + 1].breaks) {
    if (is_among(word, ast::behaviour_words)) return "a step has at most one of `assert`, `always` and `failure`";
    if (const auto keyword = closest_step_keyword(word)) return fmt::format("did you mean `{}`?", *keyword);
  }
  const std::string_view in_place = tokens.find(first, in_place_operators);
  if (in_place == "+=") return "write `add n to x`";
  if (in_place == "-=") return "write `take n from x`";
  if (!in_place.empty() || !tokens.find(first, words("=")).empty()) {
    return "to change a state, write `set x = value`; to name a value, `let x = value`";
  }
  if (tokens[first - 1].text == "assert") return "`assert` marks a step; for a condition, write `assert require c`";
  if (const auto keyword = closest_step_keyword(word)) return fmt::format("did you mean `{}`?", *keyword);
  return "a step is a call such as `pay(who)`, or starts with a keyword such as `require`, `let`, `add` or `set`";
}

}  // namespace

Diagnostic explain_mismatch(const Tokens& tokens, const Mismatch& mismatch) {
  const Token& token = tokens[mismatch.token];
  const bool at_end = mismatch.at_line_end || token.kind == TokenKind::End;
  const std::uint32_t last_read = at_end && mismatch.token > 0 ? mismatch.token - 1 : mismatch.token;
  if (const auto slashes = find_slashes(tokens, last_read)) return explain_slashes(tokens, *slashes);
  if (auto error = at_end ? std::nullopt : explain_token(tokens, mismatch.token)) return *error;

  Span span = tokens.span(last_read);
  if (at_end) span.begin = span.end;
  const std::string found = at_end ? " here" : ", found " + sim::quote(token.text);
  const std::string slip = hint_for_slip(tokens, mismatch);
  return Diagnostic{Code::Syntax, span, fmt::format("expected {}{}", mismatch.expected, found)}.hint(
      slip.empty() ? std::string(mismatch.hint) : slip);
}

Diagnostic explain_unclosed(const Tokens& tokens, std::uint32_t opener) {
  const Token& token = tokens[opener];
  for (std::uint32_t index = opener + 1; !tokens[index].starts_line && index < token.group_end; ++index) {
    if (tokens[index].kind == TokenKind::UnclosedText) return *explain_token(tokens, index);
  }
  Span end = tokens.span(token.group_end - 1);
  end.begin = end.end;
  return Diagnostic{Code::Syntax, tokens.span(opener), fmt::format("this `{}` is never closed", token.text)}.label(
      end, fmt::format("`{}` may belong here", closer_of(token)));
}

Diagnostic explain_unknown_statement(const Tokens& tokens, std::uint32_t first) {
  const Token& word = tokens[first];
  const Token& next = tokens[first + 1];
  Diagnostic error{Code::Syntax, tokens.span(first), "a statement cannot start with " + sim::quote(word.text)};
  if (next.text == "=" || next.text == ":") {
    error.message = sim::quote(word.text) + " needs a keyword before it";
    return error.hint("declare a value with `let`, `out`, `const`, `param` or `state`; change a state with `~>`");
  }
  const auto keyword = closest_keyword(word.text);
  return error.hint(keyword ? fmt::format("did you mean `{}`?", *keyword)
                            : "a statement is an edge, or starts with a keyword such as `let`, `state` or `node`");
}

Diagnostic explain_unknown_step(const Tokens& tokens, std::uint32_t first) {
  if (tokens[first].text == "//") return explain_slashes(tokens, first);
  if (auto error = explain_token(tokens, first)) return *error;
  if (tokens.starts_declaration(first)) {
    return Diagnostic{Code::Misplaced, tokens.span(first), sim::quote(tokens[first].text) + " cannot be among steps"}
        .hint("move the declaration outside the braces, or name a value here with `let`");
  }
  return Diagnostic{Code::Syntax, tokens.span(first), "a step cannot start with " + sim::quote(tokens[first].text)}
      .hint(hint_for_step(tokens, first));
}

}  // namespace oikos::parse
