// The grammar of single tokens. It accepts any text: what is no token of the language becomes `Foreign`.
#include <tao/pegtl.hpp>

#include "lang/parse/tokens.h"
#include "lang/syntax/keywords.h"

namespace oikos::parse {
namespace {

using namespace tao::pegtl;

template <TokenKind Kind, class... Rules>
struct Emit : seq<Rules...> {};

/// Of braces and quotes within each other.
constexpr std::size_t most_hole_depth = 15;

struct LineEnd : one<'\n', '\r'> {};
struct OnLine : not_one<'\n', '\r'> {};
struct Comment : seq<one<'#'>, star<OnLine>> {};
struct Space : sor<one<' ', '\t'>, utf8::one<0xA0, 0xFEFF>> {};

// clang-format off
struct Letter : sor<identifier_first, utf8::ranges<
    0xC0, 0xD6, 0xD8, 0xF6, 0xF8, 0x24F, 0x1E00, 0x1EFF,  // Latin
    0xB5, 0xB5, 0x388, 0x52F,                             // Greek and Cyrillic
    0x5D0, 0x5EA, 0x620, 0x64A, 0x900, 0xE7F,             // Hebrew, Arabic, Indic and Thai
    0x3041, 0x30FF, 0x4E00, 0x9FFF, 0xAC00, 0xD7A3>> {};  // Japanese, Chinese and Korean
// clang-format on
struct Word : seq<Letter, star<sor<Letter, digit>>> {};

struct Point : seq<one<'.'>, not_at<one<'.'>>> {};
struct SignedExponent : seq<one<'e', 'E'>, one<'+', '-'>, digit> {};
struct Number : seq<opt<one<'.'>>, digit, star<sor<SignedExponent, digit, Letter, Point>>> {};

struct TextCharacter : sor<seq<one<'\\'>, OnLine>, not_one<'"', '\n', '\r'>> {};
struct Braces {
  template <class Input>
  static bool match(Input& in) {
    const std::size_t size = hole_size({in.current(), in.size()});
    in.bump_in_this_line(size);
    return size > 0;
  }
};
/// The `{...}` of a text may hold texts of its own.
struct Hole : seq<at<one<'{'>, not_one<'"'>>, Braces> {};
struct Text : seq<one<'"'>, star<sor<Hole, TextCharacter>>, one<'"'>> {};
/// It leaves a last `{` alone, so that the body which that opens is still seen as one.
struct UnclosedText : seq<one<'"'>, star<not_at<one<'{'>, star<Space>, sor<LineEnd, eof>>, OnLine>> {};

struct LongSymbol : sor<seq<one<'-', '~', '='>, one<'>'>>, seq<one<'=', '!', '<', '>'>, one<'='>>,
                        seq<one<'?'>, one<'?', '.'>>, two<'.'>, two<'/'>> {};
struct ShortSymbol : one<'+', '-', '*', '/', '%', '^', '<', '>', '=', '?', '.', ',', ':', ';'> {};
struct ForeignOperator : sor<two<'&'>, two<'|'>, two<'*'>, string<'<', '>'>, string<'/', '*'>,
                             seq<one<'=', '!'>, two<'='>>, seq<one<'+', '-', '*', '/', ':', '~'>, one<'='>>> {};

struct AnyToken
    : sor<Emit<TokenKind::Name, Word>, Emit<TokenKind::Number, Number>, Emit<TokenKind::Opener, one<'(', '[', '{'>>,
          Emit<TokenKind::Closer, one<')', ']', '}'>>, Emit<TokenKind::Text, Text>,
          Emit<TokenKind::UnclosedText, UnclosedText>, Emit<TokenKind::Foreign, ForeignOperator>,
          Emit<TokenKind::Symbol, sor<LongSymbol, ShortSymbol>>, Emit<TokenKind::Foreign, utf8::any>> {};
struct File : seq<star<sor<Space, LineEnd, Comment, AnyToken>>, Emit<TokenKind::End, success>> {};

struct Output {
  std::vector<Token> tokens;
  bool at_line_start = true;
};

template <class Rule>
struct Collect : nothing<Rule> {};

template <>
struct Collect<LineEnd> {
  static void apply0(Output& output) { output.at_line_start = true; }
};

template <TokenKind Kind, class... Rules>
struct Collect<Emit<Kind, Rules...>> {
  template <class Input>
  static void apply(const Input& input, Output& output) {
    const std::string_view text = input.string_view();
    const bool reserved = Kind == TokenKind::Name && ast::is_among(text, ast::reserved_words);
    output.tokens.push_back({text, reserved ? TokenKind::Reserved : Kind, output.at_line_start});
    output.at_line_start = false;
  }
};

}  // namespace

std::size_t hole_size(std::string_view rest) {
  std::string closers;
  for (std::size_t at = 0; at < rest.size() && closers.size() <= most_hole_depth; ++at) {
    const bool escaped = rest[at] == '\\' && at + 1 < rest.size();
    const char c = rest[escaped ? ++at : at];
    if (c == '\n' || c == '\r') break;
    if (escaped) continue;
    if (closers.ends_with(c)) {
      closers.pop_back();
      if (closers.empty()) return at + 1;
    } else if (c == '{' || c == '"') {
      closers += c == '{' ? '}' : '"';
    }
  }
  return 0;
}

std::vector<Token> lex(std::string_view text) {
  Output output;
  tao::pegtl::parse<File, Collect>(memory_input<tracking_mode::lazy>(text, ""), output);
  return std::move(output.tokens);
}

}  // namespace oikos::parse
