#include "lang/parse/brackets.h"

#include <vector>

namespace oikos::parse {
namespace {

bool pair_if_balanced(std::span<Token> tokens) {
  std::vector<Token*> open;
  for (std::uint32_t index = 0; index < tokens.size(); ++index) {
    Token& token = tokens[index];
    if (token.kind == TokenKind::Opener) open.push_back(&token);
    if (token.kind != TokenKind::Closer) continue;
    if (open.empty() || closer_of(*open.back()) != token.text) return false;
    open.back()->group_end = index + 1;
    open.pop_back();
  }
  return open.empty();
}

class Guesser {
 public:
  Guesser(const Tokens& file, std::span<Token> tokens) : file_(file), tokens_(tokens) {}

  void run() {
    std::size_t line_indent = 0;
    for (; tokens_[index_].kind != TokenKind::End; ++index_) {
      const Token& token = tokens_[index_];
      if (token.starts_line) {
        line_indent = indent(index_);
        while (!open_.empty() && is_outside(open_.back(), line_indent)) abandon();
      }
      if (token.kind == TokenKind::Opener) open(line_indent);
      if (token.kind == TokenKind::Closer) close();
    }
    while (!open_.empty()) abandon();
  }

 private:
  struct Group {
    Token* opener;
    std::size_t indent;  ///< Of the opener's line.
    bool indents;        ///< Its contents start further in, so their indentation tells something.
    bool in_braces;      ///< It is a `{`, or is within one.
  };

  [[nodiscard]] std::size_t indent(std::uint32_t index) const {
    const std::string_view gap = file_.gap_before(index);
    const std::size_t line_end = gap.find_last_of("\r\n");
    return line_end == std::string_view::npos ? 0 : gap.size() - line_end - 1;
  }

  /// Whether the line that starts here seems to come after the end of `group`.
  [[nodiscard]] bool is_outside(const Group& group, std::size_t line_indent) const {
    const Token& token = tokens_[index_];
    if (token.kind == TokenKind::Closer) return token.text == "}" && open_.size() > 1 && line_indent < group.indent;
    if (file_.starts_declaration(index_) && group.opener->text != "{") return true;
    return token.breaks && group.indents && line_indent <= group.indent;
  }

  void open(std::size_t line_indent) {
    Token& token = tokens_[index_];
    const bool indents = !tokens_[index_ + 1].starts_line || indent(index_ + 1) > line_indent;
    open_.push_back({&token, line_indent, indents, token.text == "{" || in_braces()});
  }

  void close() {
    Token& token = tokens_[index_];
    if (token.text == "}" && in_braces()) {
      while (!closes(0)) abandon();
    } else if (!closes(0) && closes(1)) {
      abandon();
    }
    // `(a]` is taken as a pair, for the grammar to reject; a brace pairs only with a brace.
    token.unpaired = open_.empty() || (open_.back().opener->text == "{" && token.text != "}");
    if (token.unpaired) return;
    open_.back().opener->group_end = index_ + 1;
    open_.pop_back();
  }

  [[nodiscard]] bool in_braces() const { return !open_.empty() && open_.back().in_braces; }

  /// Whether this token would close the group that lies `outward` steps from the innermost.
  [[nodiscard]] bool closes(std::size_t outward) const {
    return outward < open_.size() && closer_of(*open_.rbegin()[outward].opener) == tokens_[index_].text;
  }

  void abandon() {
    open_.back().opener->unpaired = true;
    open_.back().opener->group_end = index_;
    open_.pop_back();
  }

  const Tokens& file_;
  std::span<Token> tokens_;
  std::uint32_t index_ = 0;
  std::vector<Group> open_;
};

}  // namespace

std::string_view closer_of(const Token& opener) {
  if (opener.text == "(") return ")";
  return opener.text == "[" ? "]" : "}";
}

void pair_brackets(const Tokens& file, std::span<Token> tokens) {
  if (!pair_if_balanced(tokens)) Guesser(file, tokens).run();
}

}  // namespace oikos::parse
