// Rules that find where statements start and end, and go on after an error.
#pragma once

#include "lang/parse/grammar/rules.h"

namespace oikos::parse::grammar {

struct AtBodyEnd {
  static bool match(Cursor& in) { return in.token().ends_body(); }
};

struct AtStatementEnd {
  static bool match(Cursor& in) { return in.token().ends_statement(); }
};
struct StatementEnd : Must<AtStatementEnd, "the end of the statement"> {};

struct HasArrow {
  static bool match(Cursor& in) { return in.tokens.has_arrow(in.place.token); }
};

/// A statement with an error is reported, and skipped as one Broken node.
template <class Statement>
struct Recovering {
  static bool match(Cursor& in) {
    try {
      return matches<Statement, StatementEnd>(in);
    } catch (const SyntaxError& error) {
      in.reporter.report(error);
      std::uint32_t end = in.tokens.statement_end(in.place.token);
      while (end < error.token && !in.tokens[end].ends_body()) end = in.tokens.statement_end(end);
      const bool body_on_next_line = end == error.token && in.tokens[end].text == "{" && !in.tokens.has_arrow(end);
      in.skip_as(Kind::Broken, body_on_next_line ? in.tokens.statement_end(end) : end);
      return true;
    }
  }
};

template <class Statement, class End>
struct Statements : star<JoinLines, not_at<End>, sor<Is<";">, Recovering<Statement>>> {};

template <class Each>
struct BodyOf : Must<Node<Kind::Body, Block<Nested<Statements<Each, AtBodyEnd>>>>, "`{`"> {};

/// What is left when a word is no keyword and cannot start an edge either.
struct UnknownStatement {
  static bool match(Cursor& in) {
    using NoOperator = sor<AnyName, IsA<TokenKind::Text>, IsA<TokenKind::Number>, Is<"=", ":">>;
    if (!matches<not_at<HasArrow>, at<AnyName, NoOperator>>(in)) return false;
    in.fail(explain_unknown_statement(in.tokens, in.place.token));
  }
};

}  // namespace oikos::parse::grammar
