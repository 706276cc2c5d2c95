// Statements, and what stands in for those with errors.
#include <algorithm>
#include <utility>

#include "lang/parse/build.h"
#include "lang/syntax/keywords.h"
#include "runtime/sim/data/text.h"

namespace oikos::parse {
namespace {

using StatementNode = decltype(ast::Statement::node);

/// The `##` lines before a statement. A row of `###` is a plain comment.
std::string doc_comment(Syntax statement) {
  std::string_view gap = statement.tokens().gap_before(statement.first_token());
  std::string doc;
  for (bool whole_line = statement.first_token() == 0; !gap.empty(); whole_line = true) {
    const std::size_t end = std::min(gap.find_first_of("\r\n"), gap.size() - 1) + 1;
    const std::string_view line = sim::trim(gap.substr(0, end));
    gap.remove_prefix(end);
    if (!whole_line || !line.starts_with("##") || line.starts_with("###")) continue;
    doc.append(doc.empty() ? "" : "\n").append(sim::trim(line.substr(2)));
  }
  return doc;
}

std::optional<ast::Quoted> text_if(std::optional<Syntax> text) {
  return text ? std::optional(build_text(*text)) : std::nullopt;
}

/// Whether a statement that could not be read may have been meant to declare a name that its Broken lacks.
bool may_hide_names(Syntax broken) {
  const Tokens& tokens = broken.tokens();
  const std::uint32_t first = broken.first_token();
  if (broken.word() == "//" || tokens[first].kind == TokenKind::Closer) return false;

  const auto name = build_broken(broken).name ? std::optional(keyword_of(broken) + 1) : std::nullopt;
  for (std::uint32_t at = name.value_or(first); at < broken.end_token(); at = tokens.after(at)) {
    if (tokens.starts_declaration(at) || (tokens[at].text == "{" && tokens[at].unpaired)) return true;
  }
  if (name) {
    // The name itself is in doubt in `let tax rate = 1`.
    const Token& next = tokens[*name + 1];
    return !next.ends_statement() && next.kind != TokenKind::Opener && next.text != "=" && next.text != ":" &&
           !ast::is_among(next.text, ast::clause_words);
  }
  return !tokens.has_arrow(first) && !ast::is_among(broken.word(), ast::guard_words) &&
         !ast::is_among(broken.word(), ast::step_words) && !ast::is_among(broken.word(), ast::behaviour_words) &&
         !ast::is_among(broken.word(), ast::words("test", "when", "attempt"));
}

class StatementBuilder {
 public:
  explicit StatementBuilder(Reporter& reporter) : reporter_(reporter) {}

  ast::Program program(Syntax file) { return {body(file), incomplete_}; }

 private:
  ast::Body body(Syntax body) {
    ast::Body statements;
    for (const Syntax s : body) statements.push_back({s.span(), doc_comment(s), statement_or_broken(s)});
    return statements;
  }

  StatementNode statement_or_broken(Syntax s) {
    try {
      return statement(s);
    } catch (const SyntaxError& error) {
      reporter_.report(error);
      return broken(s);
    }
  }

  StatementNode statement(Syntax s) {
    switch (s.kind()) {
      case Kind::Use:
        return s.has(Kind::Name) ? ast::Use{build_name(s[0]), true} : ast::Use{build_text(s[0]), false};
      case Kind::Unit:
        return ast::UnitDecl{build_name(s[0]), text_if(s.find(Kind::Text))};
      case Kind::Enum:
        return enumeration(s);
      case Kind::Record:
        return ast::RecordDecl{build_name(s[0]), bindings(s, Kind::Binding)};
      case Kind::Fn:
        return ast::FnDecl{build_name(s[0]), bindings(s, Kind::Binding), bindings(s, Kind::Let),
                           expression(s.find(Kind::Expression))};
      case Kind::Curve:
        return curve(s);
      case Kind::Value:
        return value(s);
      case Kind::Many:
        return ast::ManyDecl{build_name(s[0]), build_name(s[1]), build_name(s[2])};
      case Kind::NodeOrInstance:
        if (s.has(Kind::Call)) return instance(s);
        return ast::NodeDecl{build_name(s[0]), s.word() == "graph", body(s[1])};
      case Kind::Edge:
        return edge(s);
      case Kind::Entity:
        return entity(s);
      case Kind::Key:
        return key(s);
      case Kind::Part:
        return ast::PartDecl{build_name(s[0]), body(s[1])};
      case Kind::Include: {
        ast::Call call = build_call(s[0]);
        return ast::Include{std::move(call.callee), std::move(call.arguments)};
      }
      case Kind::Guard:
        return ast::Guard{spelled<ast::GuardKind>(s.word(), ast::guard_words), expression(s[0]),
                          s.has(Kind::Text) ? build_message(s[1]) : ast::Message()};
      case Kind::Exchange:
        return ast::ExchangeDecl{build_name(s[0]), s.word() == "private", bindings(s, Kind::Binding), steps(s)};
      case Kind::Rule:
        return rule(s);
      case Kind::Test:
        return ast::TestDecl{build_text(s[0]), steps(s)};
      case Kind::Scenario:
        return scenario(s);
      default:
        return broken(s);
    }
  }

  ast::Broken broken(Syntax s) {
    incomplete_ = incomplete_ || may_hide_names(s);
    return build_broken(s);
  }

  ast::ExprPtr expression(std::optional<Syntax> syntax) { return build_or_invalid(syntax, reporter_); }

  ast::Steps steps(Syntax owner) { return build_steps(*owner.find(Kind::Body), reporter_); }

  std::vector<ast::Binding> bindings(Syntax s, Kind kind) {
    std::vector<ast::Binding> result;
    for (const Syntax each : s.all(kind)) result.push_back(build_binding(each, reporter_));
    return result;
  }

  static ast::EnumDecl enumeration(Syntax s) {
    ast::EnumDecl decl{build_name(s[0]), {}, text_if(clause(s, Kind::From))};
    for (const Syntax key : s.all(Kind::Entry)) {
      decl.keys.push_back({build_name(key[0]), name_if(clause(key, Kind::Was))});
    }
    return decl;
  }

  ast::CurveDecl curve(Syntax s) {
    ast::CurveDecl decl{build_name(s[0]), s.has(Kind::Stepped), {}, text_if(clause(s, Kind::From))};
    for (const Syntax point : s.all(Kind::Entry)) decl.points.push_back({expression(point[0]), expression(point[1])});
    return decl;
  }

  ast::ValueDecl value(Syntax s) {
    return {.role = spelled<ast::Role>(s.word(), ast::role_words),
            .name = build_name(s[0]),
            .was = name_if(clause(s, Kind::Was)),
            .type = type_if(s.find(Kind::Type)),
            .cascade = s.has(Kind::Cascade),
            .acyclic = s.has(Kind::Acyclic),
            .column = text_if(clause(s, Kind::Column)),
            .file = text_if(clause(s, Kind::From)),
            .value = expression(s.find(Kind::Expression))};
  }

  static ast::InstanceDecl instance(Syntax s) {
    ast::Call call = build_call(*s.find(Kind::Call));
    ast::InstanceDecl decl{build_name(s[0]), {}, {}, std::move(call.callee), std::move(call.arguments)};
    if (const auto each = s.find(Kind::Each)) {
      decl.variable = build_name((*each)[0]);
      decl.keys = build_name((*each)[1]);
    }
    return decl;
  }

  ast::Edge edge(Syntax s) {
    const bool delayed = s.has(Kind::Delayed);
    return {delayed, expression(s[0]), expression(s[delayed ? 2 : 1]), expression(clause(s, Kind::Init)),
            expression(clause(s, Kind::After))};
  }

  ast::EntityDecl entity(Syntax s) {
    ast::EntityDecl decl{build_name(s[0]), name_if(clause(s, Kind::Was)), text_if(clause(s, Kind::From)), {}, {}, {}};
    if (const auto rows = clause(s, Kind::Rows); !rows || rows->kind() != Kind::For) {
      decl.rows = expression(rows);
    } else if (decl.file) {
      fail(Code::Syntax, decl.file->span, "rows come `from` a file or from `rows for`, but not from both",
           "`--data` can give other rows for one run");
    } else {
      decl.loops = build_loops(*s.find(Kind::Rows));
    }
    decl.grid = grid(s);
    decl.body = body(*s.find(Kind::Body));
    return decl;
  }

  std::optional<ast::Grid> grid(Syntax entity) {
    const auto wrap = entity.find(Kind::Wrap);
    if (!clause(entity, Kind::Grid)) {
      if (wrap) fail(Code::Syntax, wrap->span(), "only a grid can `wrap`", "write `grid 64 by 64 wrap`");
      return std::nullopt;
    }
    if (const auto rows = entity.find(Kind::Rows))
      fail(Code::Syntax, rows->span(), "a grid has a row for each cell, so it takes no `rows`");
    const Syntax sides = *entity.find(Kind::Grid);
    return ast::Grid{expression(sides[0]), expression(sides[1]), wrap.has_value()};
  }

  static ast::KeyDecl key(Syntax s) {
    ast::KeyDecl decl;
    for (const Syntax field : s) decl.fields.push_back(build_name(field));
    return decl;
  }

  ast::Rule rule(Syntax s) {
    ast::Rule rule{{}, s.has(Kind::Shuffled)};
    for (const Syntax choice : s.all(Kind::Choice)) {
      if (!rule.choices.empty() && !rule.choices.back().condition) {
        fail(Code::Syntax, choice.span(), "this choice comes after one with no `when`, so it is never taken",
             "`else` follows a false condition; to follow a failed attempt, use `try f() else { }` in an exchange");
      }
      rule.choices.push_back({expression(choice.find(Kind::Expression)), build_call(*choice.find(Kind::Call))});
    }
    return rule;
  }

  ast::ScenarioDecl scenario(Syntax s) {
    ast::ScenarioDecl decl{build_name(s[0]), {}};
    for (const Syntax moment : s[1].all(Kind::Moment)) decl.moments.push_back({expression(moment[0]), steps(moment)});
    return decl;
  }

  Reporter& reporter_;
  bool incomplete_ = false;
};

}  // namespace

ast::Program build_program(Syntax body, Reporter& reporter) { return StatementBuilder(reporter).program(body); }

}  // namespace oikos::parse
