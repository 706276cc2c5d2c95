#include "lang/parse/tokens.h"

#include "lang/parse/brackets.h"
#include "lang/syntax/keywords.h"
#include "lang/syntax/operators.h"

namespace oikos::parse {
namespace {

using ast::is_among;
using ast::words;

/// It has something on both sides. `&&` and `||` count, so that a slip over two lines is one error.
bool is_infix(const Token& token) {
  return ast::binary_operator(token.text) || token.is_arrow() ||
         is_among(token.text, words("then", "else", "..", "&&", "||"));
}

}  // namespace

bool is_declaring(const Token& token) {
  return is_among(token.text, ast::role_words) || is_among(token.text, ast::declaring_words);
}

Tokens::Tokens(const Sources& sources, Span range)
    : sources_(sources), range_(range), tokens_(lex(sources.text(range))) {
  for (std::uint32_t index = 1; index < tokens_.size(); ++index) {
    tokens_[index].breaks = tokens_[index].starts_line && !continues_line(index);
  }
  pair_brackets(*this, tokens_);
}

bool Tokens::continues_line(std::uint32_t index) const {
  const Token& token = tokens_[index];
  // Neither of these could be read as going on, and an error is clearer if it stays within its own line.
  if (token.kind == TokenKind::End || starts_declaration(index)) return false;
  if (token.text == "//" && is_plain_name(index + 1) && is_plain_name(index + 2) && !tokens_[index + 2].starts_line) {
    return is_among(tokens_[index + 1].text, words("solve", "fold"));
  }

  const Token& before = tokens_[index - 1];
  if (is_infix(token) || is_infix(before) || is_among(before.text, words("=", ":", ",", "not"))) return true;
  const Token& next = (*this)[index + 1];
  return token.text == "as" && !next.starts_line && (is_plain_name(index + 1) || next.text == "(");
}

bool Tokens::is_plain_name(std::uint32_t index) const {
  const Token& token = (*this)[index];
  return token.kind == TokenKind::Name && !is_among(token.text, ast::clause_words);
}

bool Tokens::starts_declaration(std::uint32_t index) const {
  if (!is_plain_name(index + 1) || tokens_[index + 1].starts_line || !is_declaring(tokens_[index])) return false;
  const bool in_loop = tokens_[index].text == "in" && index >= 2 && tokens_[index - 2].text == "for";
  return !in_loop;
}

Span Tokens::span(std::uint32_t index) const {
  const std::string_view text = (*this)[index].text;
  const auto begin = static_cast<std::uint32_t>(text.data() - sources_.file(range_.file).text.data());
  return {range_.file, begin, static_cast<std::uint32_t>(begin + text.size())};
}

std::string_view Tokens::gap_before(std::uint32_t index) const {
  const std::uint32_t begin = index == 0 ? range_.begin : span(index - 1).end;
  return sources_.text({range_.file, begin, span(index).begin});
}

std::uint32_t Tokens::after(std::uint32_t index) const {
  const Token& token = (*this)[index];
  return token.kind == TokenKind::Opener ? token.group_end : index + 1;
}

std::uint32_t Tokens::statement_end(std::uint32_t first) const {
  std::uint32_t index = after(first);
  while (!(*this)[index].ends_statement()) index = after(index);
  return index;
}

std::string_view Tokens::find(std::uint32_t first, std::span<const std::string_view> symbols) const {
  for (std::uint32_t index = after(first); !(*this)[index].ends_statement(); index = after(index)) {
    if (is_among(tokens_[index].text, symbols)) return tokens_[index].text;
  }
  return {};
}

bool Tokens::has_arrow(std::uint32_t first) const { return !find(first, words("->", "~>")).empty(); }

bool Tokens::touches_arguments(std::uint32_t index) const {
  return (*this)[index].kind == TokenKind::Name && (*this)[index + 1].text == "(" && gap_before(index + 1).empty();
}

bool Tokens::opens_list(std::uint32_t index) const {
  if ((*this)[index].text != "(") return false;
  for (std::uint32_t inner = index + 1; inner < tokens_[index].group_end; inner = after(inner)) {
    if ((*this)[inner].text == ",") return true;
  }
  return false;
}

bool Tokens::is_lone_call(std::uint32_t first) const {
  const Token& opener = (*this)[first + 1];
  if ((*this)[first].kind != TokenKind::Name || opener.text != "(" || opener.breaks) return false;
  const Token& next = (*this)[opener.group_end];
  return next.ends_statement() || next.text == "else";
}

bool Tokens::is_step_keyword(std::uint32_t first) const {
  const std::string_view next = (*this)[first + 1].text;
  if (is_among(next, words("=", ".", "?.")) || is_among(next, in_place_operators)) return false;
  if (!is_lone_call(first)) return true;
  // These five are whole steps with one operand, which may be in parentheses.
  const std::string_view word = tokens_[first].text;
  if (is_among(word, words("require", "expect"))) return true;
  return is_among(word, words("remove", "emit", "run")) && !touches_arguments(first);
}

}  // namespace oikos::parse
