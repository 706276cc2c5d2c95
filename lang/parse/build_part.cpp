// The parts that statements and steps share.
#include "lang/parse/build.h"
#include "lang/syntax/keywords.h"
#include "runtime/sim/data/text.h"

namespace oikos::parse {

std::optional<Syntax> clause(Syntax statement, Kind kind) {
  const std::vector<Syntax> found = statement.all(kind);
  if (found.size() > 1) fail(Code::Syntax, found[1].span(), sim::quote(found[1].word()) + " is given twice");
  return found.empty() ? std::nullopt : std::optional(found[0][0]);
}

ast::ExprPtr build_or_invalid(std::optional<Syntax> expression, Reporter& reporter) {
  try {
    return expression ? build_expression(*expression) : nullptr;
  } catch (const SyntaxError& error) {
    reporter.report(error);
    return std::make_unique<ast::Expr>(ast::Expr{expression->span(), ast::Invalid{}});
  }
}

ast::Binding build_binding(Syntax binding, Reporter& reporter) {
  return {build_name(binding[0]), type_if(binding.find(Kind::Type)),
          build_or_invalid(binding.find(Kind::Expression), reporter), name_if(clause(binding, Kind::Was)),
          binding.kind() == Kind::Let && binding.word() == "out"};
}

std::uint32_t keyword_of(Syntax broken) {
  const bool prefixed = broken.word() == "private" || ast::is_among(broken.word(), ast::behaviour_words);
  return broken.first_token() + (prefixed ? 1 : 0);
}

ast::Broken build_broken(Syntax broken) {
  const Tokens& tokens = broken.tokens();
  const std::uint32_t name = keyword_of(broken) + 1;
  if (name >= broken.end_token() || !is_declaring(tokens[name - 1]) || tokens[name].kind != TokenKind::Name) return {};
  return {ast::Name{std::string(tokens[name].text), tokens.span(name)}};
}

}  // namespace oikos::parse
