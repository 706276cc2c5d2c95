// The rules that the grammar is made of, beside PEGTL's own.
//
// Alternatives differ within their first few tokens. Past those a rule raises its own error and never backs up,
// which keeps parsing linear.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

#include "lang/parse/brackets.h"
#include "lang/parse/grammar/cursor.h"
#include "lang/parse/limits.h"
#include "lang/syntax/keywords.h"

namespace oikos::parse::grammar {

using tao::pegtl::at;
using tao::pegtl::not_at;
using tao::pegtl::opt;
using tao::pegtl::plus;
using tao::pegtl::seq;
using tao::pegtl::sor;
using tao::pegtl::star;

/// A string as a template argument.
template <std::size_t Size>
struct Literal {
  constexpr Literal(const char (&text)[Size]) { std::copy_n(text, Size, characters); }
  [[nodiscard]] constexpr std::string_view view() const { return {characters, Size - 1}; }
  char characters[Size]{};
};

// ---- Tokens

/// A token with one of these spellings.
template <Literal... Spellings>
struct Is {
  static bool match(Cursor& in) { return in.take_if(((in.token().text == Spellings.view()) || ...)); }
};

template <const auto& Words>
struct IsAmong {
  static bool match(Cursor& in) { return in.take_if(ast::is_among(in.token().text, Words)); }
};

template <TokenKind Wanted>
struct IsA {
  static bool match(Cursor& in) { return in.take_if(in.token().kind == Wanted); }
};

using AnyName = IsA<TokenKind::Name>;

struct PlainName {
  static bool match(Cursor& in) { return in.take_if(in.tokens.is_plain_name(in.place.token)); }
};

struct AtLineEnd {
  static bool match(Cursor& in) { return in.at_line_end(); }
};

/// Lets the next token be on a later line.
struct JoinLines {
  static bool match(Cursor& in) {
    in.place.line_joined = true;
    return true;
  }
};

// ---- Errors

template <Literal What, Literal Hint = "">
struct Expected {
  [[noreturn]] static bool match(Cursor& in) { in.fail(in.mismatch(What.view(), Hint.view())); }
};

template <class Rule, Literal What, Literal Hint = "">
struct Must : sor<Rule, Expected<What, Hint>> {};

template <Literal Spelling, Literal Hint = "">
struct MustBe {
  static bool match(Cursor& in) {
    if (!Is<Spelling>::match(in)) in.fail(in.mismatch(fmt::format("`{}`", Spelling.view()), Hint.view()));
    return true;
  }
};

/// Raises an error where `Start` matches, and otherwise fails.
template <Code Error, Literal Message, Literal Hint, class... Start>
struct Refuse {
  static bool match(Cursor& in) {
    if (!matches<at<Start...>>(in)) return false;
    in.fail(Diagnostic{Error, in.tokens.span(in.place.token), std::string(Message.view())}.hint(Hint.characters));
  }
};

template <Literal Message, Literal Hint, class... Start>
using Mistake = Refuse<Code::Syntax, Message, Hint, Start...>;

// ---- Structure

/// Records what the rules match as a node of the tree.
template <Kind Label, class... Rules>
struct Node {
  static bool match(Cursor& in) {
    const Place start = in.place;
    ++in.place.nodes;
    if (!matches<Rules...>(in)) {
      in.place = start;
      return false;
    }
    in.finish_node(Label, start);
    return true;
  }
};

/// Every cycle of rules passes through one of these, which bounds the stack.
template <class Rule>
struct Nested {
  static bool match(Cursor& in) {
    if (++in.place.nesting > most_nesting) {
      in.fail(Diagnostic{Code::Limit, in.tokens.span(in.place.token),
                         fmt::format("this is nested more than {} deep", most_nesting)}
                  .hint("give the inner parts names of their own"));
    }
    const bool matched = matches<Rule>(in);
    --in.place.nesting;
    return matched;
  }
};

enum class Lines : bool { Join, Matter };

/// `Contents` between a bracket and its partner.
template <Literal Opener, Lines Mode, class... Contents>
struct Within {
  static bool match(Cursor& in) {
    const Place start = in.place;
    if (!Is<Opener>::match(in)) return false;
    if (in.tokens[start.token].unpaired) in.fail(explain_unclosed(in.tokens, start.token));
    in.place.lines_matter = Mode == Lines::Matter;
    if (!matches<Contents..., JoinLines>(in)) {
      in.place = start;
      return false;
    }
    close(in, start.token);
    in.place.lines_matter = start.lines_matter;
    return true;
  }

  static void close(Cursor& in, std::uint32_t opener) {
    const std::string_view closer = closer_of(in.tokens[opener]);
    if (in.take_if(in.token().text == closer && !in.token().unpaired)) return;
    Diagnostic error = in.mismatch(fmt::format("`{}`", closer));
    if (in.token().kind == TokenKind::Closer) error.label(in.tokens.span(opener), "opened here");
    in.fail(error);
  }
};

template <class... Contents>
using Parentheses = Within<"(", Lines::Join, Contents...>;
template <class... Contents>
using Brackets = Within<"[", Lines::Join, Contents...>;
template <class... Contents>
using Braces = Within<"{", Lines::Join, Contents...>;
template <class... Contents>
using Block = Within<"{", Lines::Matter, Contents...>;

/// Line ends do not matter within it, though it has no brackets.
template <class Rule>
struct AcrossLines {
  static bool match(Cursor& in) {
    const bool lines_matter = std::exchange(in.place.lines_matter, false);
    const bool matched = matches<Rule>(in);
    in.place.lines_matter = lines_matter;
    return matched;
  }
};

struct AtCloser : at<JoinLines, IsA<TokenKind::Closer>> {};

/// Any number of items up to a closing bracket, with commas between them, or line ends where those matter.
template <class Item>
struct List : star<not_at<AtCloser>, JoinLines, Item,
                   Must<sor<seq<JoinLines, Is<",">>, AtCloser, AtLineEnd>, "`,` or a closing bracket">> {};

struct Name : Node<Kind::Name, AnyName> {};
struct Text : Node<Kind::Text, IsA<TokenKind::Text>> {};
struct Number : Node<Kind::Number, IsA<TokenKind::Number>> {};
struct MustName : Must<Name, "a name"> {};
struct MustText : Must<Text, "a text in double quotes"> {};

}  // namespace oikos::parse::grammar
