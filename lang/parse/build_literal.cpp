// Numbers, texts and messages.
#include <charconv>
#include <string_view>

#include "lang/parse/build.h"
#include "runtime/sim/data/text.h"

namespace oikos::parse {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Each `.` and `_` must stand between two digits.
bool has_stray_separator(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '.' && text[at] != '_') continue;
    if (at == 0 || at + 1 == text.size() || !is_digit(text[at - 1]) || !is_digit(text[at + 1])) return true;
  }
  return false;
}

/// Reads what lies between the quotes of a text, from left to right.
class TextReader {
 public:
  explicit TextReader(Syntax text) : rest_(text.word().substr(1, text.word().size() - 2)), end_(text.span()) {
    end_.begin = --end_.end;
  }

  [[nodiscard]] bool done() const { return rest_.empty(); }

  /// Decodes up to the end, or up to a `stop` that is not escaped.
  std::string read_until(char stop) {
    std::string decoded;
    while (!done() && rest_.front() != stop) {
      const bool escaped = rest_.front() == '\\' && rest_.size() > 1;
      decoded += escaped ? unescape() : rest_.front();
      rest_.remove_prefix(escaped ? 2 : 1);
    }
    return decoded;
  }

  /// The same up to a `{...}`, where a `{` that opens none is a plain brace.
  std::string read_until_hole() {
    std::string decoded = read_until('{');
    while (!done() && hole_size(rest_) <= std::string_view("{}").size()) {
      rest_.remove_prefix(1);
      decoded += '{' + read_until('{');
    }
    return decoded;
  }

  /// Passes a `{...}`, and gives the place of its contents.
  Span read_hole() {
    const std::size_t size = hole_size(rest_);
    if (size == 0)
      fail(Code::Syntax, span(0, 1), "this `{` is never closed", "a message shows `{value}`; for a brace, write `\\{`");
    const Span contents = span(1, size - 1);
    rest_.remove_prefix(size);
    return contents;
  }

 private:
  [[nodiscard]] Span span(std::size_t begin, std::size_t end) const {
    const std::size_t offset = end_.begin - rest_.size();
    return {end_.file, static_cast<std::uint32_t>(offset + begin), static_cast<std::uint32_t>(offset + end)};
  }

  [[nodiscard]] char unescape() const {
    constexpr std::string_view written = "nt\"\\{}";
    constexpr std::string_view meant = "\n\t\"\\{}";
    if (const std::size_t known = written.find(rest_[1]); known != std::string_view::npos) return meant[known];
    const std::size_t size = sim::skip_characters(rest_, 2);
    fail(Code::Syntax, span(0, size), sim::quote(rest_.substr(0, size)) + " is not an escape",
         R"(the escapes are \n \t \" \\ \{ and \}; in a path, write `/`)");
  }

  std::string_view rest_;
  Span end_;
};

ast::Message read_pieces(Syntax text, bool lone_braces, const std::function<ast::ExprPtr(Syntax)>& build) {
  ast::Message message;
  for (TextReader reader(text); !reader.done();) {
    message.push_back({lone_braces ? reader.read_until_hole() : reader.read_until('{'), nullptr});
    if (reader.done()) break;
    const Tokens tokens(text.tokens().sources(), reader.read_hole());
    const Tree tree = recognise_expression(tokens);
    message.back().value = build({tokens, tree.front()});
  }
  return message;
}

}  // namespace

ast::Number build_number(Syntax number) {
  std::string digits(number.word());
  std::erase(digits, '_');
  const char* end = digits.data() + digits.size();

  ast::Number result;
  const auto real = std::from_chars(digits.data(), end, result.value);
  if (real.ptr != end || has_stray_separator(number.word())) {
    fail(Code::BadNumber, number.span(), sim::quote(number.word()) + " is not a number",
         "numbers look like 12, 2_000_000, 0.5 or 1e-9");
  }
  if (real.ec != std::errc()) {
    fail(Code::BadNumber, number.span(), sim::quote(number.word()) + " is out of range",
         "other than 0, a number's size lies between 5e-324 and 1.79e308");
  }
  std::int64_t whole = 0;
  if (const auto read = std::from_chars(digits.data(), end, whole); read.ptr == end && read.ec == std::errc()) {
    result.whole = whole;
  }
  return result;
}

ast::Quoted build_text(Syntax text) { return {TextReader(text).read_until('\0'), text.span()}; }

ast::Message build_message(Syntax text) { return read_pieces(text, false, build_expression); }

ast::Message build_pieces(Syntax text, const std::function<ast::ExprPtr(Syntax)>& build) {
  return read_pieces(text, true, build);
}

}  // namespace oikos::parse
