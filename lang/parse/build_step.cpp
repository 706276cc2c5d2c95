// The steps of exchanges, tests and scenarios.
#include <utility>

#include "lang/parse/build.h"
#include "lang/syntax/keywords.h"

namespace oikos::parse {
namespace {

using StepNode = decltype(ast::Step::node);

ast::Behaviour behaviour_of(Syntax step) {
  if (!ast::is_among(step.word(), ast::behaviour_words) || !step.tokens().is_step_keyword(step.first_token())) {
    return ast::Behaviour::Plain;
  }
  return static_cast<ast::Behaviour>(1 + spelled<int>(step.word(), ast::behaviour_words));
}

ast::Call call_in(Syntax step) { return build_call(*step.find(Kind::Call)); }

class StepBuilder {
 public:
  explicit StepBuilder(Reporter& reporter) : reporter_(reporter) {}

  ast::Steps steps(Syntax body) {
    ast::Steps result;
    for (const Syntax s : body) result.push_back(step_or_broken(s));
    return result;
  }

 private:
  ast::Step step_or_broken(Syntax s) {
    try {
      if (s.kind() == Kind::Step) {
        StepNode node = action(s[s.has(Kind::Behaviour) ? 1 : 0]);
        const auto text = s.find(Kind::Text);
        return {s.span(), behaviour_of(s), text ? std::optional(build_message(*text)) : std::nullopt, std::move(node)};
      }
    } catch (const SyntaxError& error) {
      reporter_.report(error);
    }
    // A declaration that strayed among steps binds nothing there.
    const bool binds = ast::is_among(s.tokens()[keyword_of(s)].text, ast::words("let", "out"));
    return {s.span(), behaviour_of(s), {}, binds ? build_broken(s) : ast::Broken{}};
  }

  StepNode action(Syntax s) {
    switch (s.kind()) {
      case Kind::Require:
        return ast::Require{s.word() == "expect", expression(s[0])};
      case Kind::Let:
        return ast::Bind{build_binding(s, reporter_)};
      case Kind::Transfer:
        return ast::Transfer{expression(s[0]), expression(clause(s, Kind::From)), expression(clause(s, Kind::To))};
      case Kind::Set:
        return ast::Set{expression(s[0]), expression(s[1])};
      case Kind::Spawn:
        return ast::Spawn{name_if(s.find(Kind::Name)), call_in(s)};
      case Kind::Remove:
        return ast::Remove{expression(s[0])};
      case Kind::Emit:
        return ast::Emit{expression(s[0])};
      case Kind::Run:
        return ast::Run{expression(s[0])};
      case Kind::Invoke:
        return invoke(s, ast::Invoke::Mode::Nested);
      case Kind::Try:
        return invoke(s, ast::Invoke::Mode::Try);
      case Kind::Attempt:
        return invoke(s, ast::Invoke::Mode::Attempt);
      case Kind::Branch:
        return branch(s);
      case Kind::Repeat:
        return ast::Repeat{build_loops(s), steps(*s.find(Kind::Body))};
      default:
        return ast::Branch{nullptr, steps(s[0]), {}};
    }
  }

  ast::Invoke invoke(Syntax s, ast::Invoke::Mode mode) {
    ast::Invoke node{mode, call_in(s), name_if(s.find(Kind::Name)), {}, {}};
    if (const auto is = s.find(Kind::Outcome)) node.expected = spelled<ast::Outcome>(is->word(), ast::outcome_words);
    if (const auto body = s.find(Kind::Body)) node.otherwise = steps(*body);
    return node;
  }

  ast::Branch branch(Syntax s) {
    ast::Branch node{expression(s[0]), steps(s[1]), {}};
    if (const auto next = s.find(Kind::Branch)) {
      node.otherwise.push_back({next->span(), ast::Behaviour::Plain, {}, branch(*next)});
    } else if (s.all(Kind::Body).size() == 2) {
      node.otherwise = steps(s[2]);
    }
    return node;
  }

  ast::ExprPtr expression(std::optional<Syntax> syntax) { return build_or_invalid(syntax, reporter_); }

  Reporter& reporter_;
};

}  // namespace

ast::Steps build_steps(Syntax body, Reporter& reporter) { return StepBuilder(reporter).steps(body); }

}  // namespace oikos::parse
