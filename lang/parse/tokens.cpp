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

bool Tokens::has_arrow(std::uint32_t first) const {
  for (std::uint32_t index = after(first); !(*this)[index].ends_statement(); index = after(index)) {
    if (tokens_[index].is_arrow()) return true;
  }
  return false;
}

}  // namespace oikos::parse
