// Behaviours, names, calls and control.
#include "lang/check/steps.h"

#include <fmt/format.h>

#include <algorithm>

#include "lang/check/declare_types.h"
#include "lang/syntax/print.h"

namespace oikos::checking {
namespace {

using model::Behaviour;
using model::Step;

bool is_plain_let(const ast::Step& step, const Workspace& space) {
  const auto* bind = std::get_if<ast::Bind>(&step.node);
  return bind != nullptr && !bind->binding.is_out && !step.message && step.behaviour == Behaviour::Plain &&
         !space.calls_exchange(*bind->binding.value);
}

bool is_literal(const ast::Expr& expr) {
  return std::holds_alternative<ast::Number>(expr.node) || std::holds_alternative<ast::None>(expr.node) ||
         std::holds_alternative<ast::Text>(expr.node) || std::holds_alternative<ast::BundleLiteral>(expr.node);
}

}  // namespace

int StepChecker::exchange(Session& session, int name, const std::vector<Type>& types, Span called_at) {
  Workspace& space = session.space;
  const ast::ExchangeDecl& declaration = *space.exchanges[name];
  if (std::ranges::count(session.open_exchanges, name) > 0) {
    space.error(Code::Recursion, called_at, fmt::format("`{}` calls itself", declaration.name.text))
        .hint("exchanges cannot recurse; `for` repeats steps");
    return -1;
  }
  if (const auto found = session.exchanges.find({name, types}); found != session.exchanges.end()) return found->second;
  if (std::ssize(session.open_exchanges) == max_instance_depth) {
    space.error(Code::Limit, called_at, fmt::format("exchanges call each other more than {} deep", max_instance_depth));
    space.over_limit = true;
    return -1;
  }

  StepChecker own(session, false);
  Scope names;
  for (std::size_t i = 0; i < types.size(); ++i) {
    space.declare(names, declaration.parameters[i].name, Symbol::Is::Value, 0);
    own.bind(declaration.parameters[i].name, types[i]);
  }
  session.open_exchanges.push_back(name);
  model::Exchange checked{name, own.exchange_steps(declaration.steps)};
  session.open_exchanges.pop_back();
  checked.changes = own.changes_;
  checked.result = {Kind::Record, static_cast<int>(space.model.records.size())};
  own.outs_.name = "the result of " + declaration.name.text;
  space.model.records.push_back(own.outs_);
  space.model.exchanges.push_back(std::move(checked));
  return session.exchanges[{name, types}] = static_cast<int>(space.model.exchanges.size()) - 1;
}

// An `always` or `failure` step also runs after all is undone, so it may rely only on the opening run of steps.
StepChecker::Steps StepChecker::exchange_steps(const ast::Steps& steps) {
  auto& locals = checker_.locals_;
  auto& facts = checker_.present_;
  std::vector<bool> sure(locals.size(), true);
  std::size_t sure_facts = 0;
  bool opening = true;
  Steps checked;
  for (const ast::Step& step : steps) {
    opening &= step.behaviour == Behaviour::Assert || is_plain_let(step, space_) ||
               std::holds_alternative<ast::Broken>(step.node);
    if (step.behaviour != Behaviour::Always && step.behaviour != Behaviour::Failure) {
      add(step, checked);
    } else {
      for (std::size_t i = 0; i < sure.size(); ++i) locals[i].unsure = !sure[i];
      std::vector<ExprPtr> later(facts.begin() + static_cast<std::ptrdiff_t>(sure_facts), facts.end());
      facts.resize(sure_facts);
      add(step, checked);
      if (step.behaviour == Behaviour::Failure) locals.resize(sure.size());
      for (Checker::Local& local : locals) local.unsure = false;
      facts.resize(sure_facts);
      facts.insert(facts.end(), later.begin(), later.end());
      change(latest_);
    }
    while (sure.size() < locals.size()) {
      sure.push_back(opening && (changes_.born.empty() || !holds_row(space_.model, locals[sure.size()].value->type)));
    }
    if (opening && changes_.empty()) sure_facts = facts.size();
  }
  return checked;
}

void StepChecker::script(const ast::Steps& steps, bool is_test, model::Script& script) {
  test_ = footprint_.may_compose = is_test;
  script.steps = block(steps);
  script.changes = changes_;
}

StepChecker::Steps StepChecker::block(const ast::Steps& steps) {
  const Checker::Nested nested(checker_);
  Steps checked;
  for (const ast::Step& step : steps) {
    if (step.behaviour != Behaviour::Plain) {
      checker_
          .error(Code::BadBehaviour, step.span,
                 "`assert`, `always` and `failure` belong on an exchange's top-level steps")
          .hint(script_ ? "" : "put it on the `if`, `for` or block that holds this step");
    }
    add(step, checked);
  }
  return checked;
}

void StepChecker::name_draws(const std::string& text) {
  checker_.name_draws(fmt::format("{} {}", text, repeats_[text]++));
}

void StepChecker::add(const ast::Step& step, Steps& steps) {
  std::vector<model::Piece> message;
  footprint_.may_compose = true;
  for (std::size_t i = 0; step.message && i < step.message->size(); ++i) {
    const ast::MessagePiece& piece = (*step.message)[i];
    message.push_back({piece.text, piece.value ? plain(checker_.expression(*piece.value)) : nullptr});
  }
  footprint_.may_compose = test_;
  const auto* bind = std::get_if<ast::Bind>(&step.node);
  const bool compound =
      std::holds_alternative<ast::Branch>(step.node) || std::holds_alternative<ast::Repeat>(step.node);
  if (!compound) name_draws(bind != nullptr ? bind->binding.name.text : ast::print(step));

  const model::Changes before = std::exchange(changes_, {});
  std::optional<Step> checked = std::visit([&](const auto& node) { return check(node, step); }, step.node);
  latest_ = changes_;
  changes_.add(before);
  if (!checked) return;
  checked->behaviour = step.behaviour;
  if (!message.empty()) checked->message = std::move(message);
  steps.push_back(std::move(*checked));
}

ExprPtr StepChecker::plain(ExprPtr value) {
  if (!holds_array(space_.model, value->type)) return value;
  checker_.error(Code::NotStorable, value->span, "a message or an event cannot hold an array")
      .hint("aggregate it with `sum`, `count` or the like");
  return checker_.invalid(value->span);
}

void StepChecker::misplaced(Span span, const char* message) { checker_.error(Code::Misplaced, span, message); }

int StepChecker::bind(const ast::Name& name, const Type& type) {
  checker_.bind(name.text, type, name.span);
  return static_cast<int>(checker_.locals_.size()) - 1;
}

std::optional<Step> StepChecker::check(const ast::Broken& node, const ast::Step& /*step*/) {
  if (node.name) bind(*node.name, {});
  return std::nullopt;
}

std::optional<Step> StepChecker::check(const ast::Require& node, const ast::Step& step) {
  if (node.expects && !script_)
    misplaced(step.span, "`expect` belongs in a test or a scenario; an exchange uses `require`");
  const ExprPtr condition = checker_.bools(checker_.expression(*node.condition));
  Step checked{Action::Require, node.condition->span, {condition}};
  if (node.expects) checked.message = {{"this expectation does not hold"}};
  const auto* binary = std::get_if<ast::Binary>(&node.condition->node);
  if (node.expects && binary != nullptr && binary->op >= ast::BinaryOp::Equal &&
      binary->op <= ast::BinaryOp::GreaterEqual) {
    for (const ast::Expr* side : {binary->left.get(), binary->right.get()}) {
      if (is_literal(*side) || condition->failed()) continue;
      const char* joint = checked.message.size() == 1 ? ":" : ", and";
      const ExprPtr value = checker_.expression(*side);
      if (holds_array(space_.model, value->type)) continue;
      checked.message.push_back({fmt::format("{} `{}` is ", joint, space_.sources.text(side->span)), value});
    }
  }
  checker_.assume(condition, true);
  return checked;
}

std::optional<Step> StepChecker::out(const ast::Binding& binding, ExprPtr value, Span span) {
  if (script_ || loops_ > 0) misplaced(span, "`out` belongs in an exchange, outside any `for`");
  if (value->type.is(Kind::Array)) value = checker_.mismatch(value, "a value that is not an array");
  auto field = std::ranges::find(outs_.fields, binding.name.text, &model::Field::name);
  if (field == outs_.fields.end()) {
    Type core = decided(value->type).core();
    core.bare = false;
    const Type type = value->type.with_core(core);
    field = outs_.fields.insert(field, {binding.name.text, branches_ > 0 ? optional_of(type) : type});
    outs_.size += space_.model.size(field->type);
  }
  return Step{Action::Out, span, {checker_.coerce(value, field->type)}, static_cast<int>(field - outs_.fields.begin())};
}

std::optional<Step> StepChecker::check(const ast::Bind& node, const ast::Step& step) {
  const ast::Binding& binding = node.binding;
  if (binding.is_out && step.behaviour == Behaviour::Failure) {
    checker_.error(Code::BadBehaviour, step.span,
                   "an `out` is a part of an ok result, so `failure` would never set it");
  }
  if (!binding.is_out && space_.calls_exchange(*binding.value)) {
    return invoke(Action::Call, std::get<ast::Call>(binding.value->node), binding.name, step.span);
  }
  const Type type = binding.type ? resolve_type(space_, *binding.type) : Type{};
  ExprPtr value = checker_.expression(*binding.value, binding.type ? &type : nullptr);
  const bool unwraps = step.message && value->type.is(Kind::Optional) && !binding.is_out;
  if (binding.type) value = checker_.coerce(value, unwraps ? optional_of(type) : type);
  if (binding.is_out) return out(binding, value, step.span);
  if (value->op == Op::Literal) {
    checker_.alias(binding.name, value);
    return std::nullopt;
  }
  value = checker_.convert(value, decided(value->type));
  if (!unwraps || value->failed()) return Step{Action::Let, step.span, {value}, -1, bind(binding.name, value->type)};
  checker_.present_.push_back(value);
  return Step{Action::LetElse, step.span, {value}, -1, bind(binding.name, value->type.element())};
}

std::optional<Step> StepChecker::invoke(Action action, const ast::Call& call, const std::optional<ast::Name>& result,
                                        Span span) {
  const auto name = space_.expect_global(call.callee, Symbol::Is::Exchange);
  const auto arguments = name ? checker_.exchange_arguments(*name, call) : std::nullopt;
  const int index = arguments ? exchange(session_, *name, types_of(*arguments), call.callee.span) : -1;
  if (index < 0) {
    if (result) bind(*result, {});
    return std::nullopt;
  }
  const model::Exchange& callee = space_.model.exchanges[index];
  const auto recovery = std::ranges::find_if(callee.steps, &Step::recovers);
  if (action == Action::Call && recovery != callee.steps.end()) {
    checker_
        .error(Code::BadBehaviour, call.callee.span,
               fmt::format("`{}` has a step that must outlast a failure, so it cannot be a part of another exchange",
                           call.callee.text))
        .label(recovery->span, "this one")
        .hint(
            fmt::format("run it as a whole attempt, with `{} {}(...)`", script_ ? "attempt" : "try", call.callee.text));
  }
  change(callee.changes);
  Step checked{action, span, *arguments, index, result ? bind(*result, callee.result) : -1};
  checked.salt = checker_.next_draw();
  return checked;
}

std::optional<Step> StepChecker::check(const ast::Invoke& node, const ast::Step& step) {
  using Mode = ast::Invoke::Mode;
  if (node.mode == Mode::Attempt && !script_) {
    misplaced(step.span, "`attempt` belongs in a rule, a test or a scenario; an exchange uses `try`");
  }
  if (node.result && node.expected.value_or(model::Outcome::Ok) != model::Outcome::Ok) {
    misplaced(node.result->span, "only an attempt that is ok has a result to name");
  }
  const Action action = node.mode == Mode::Nested ? Action::Call
                        : node.mode == Mode::Try  ? Action::Try
                                                  : Action::Attempt;
  std::optional<Step> checked = invoke(action, node.call, node.result, step.span);
  ++branches_;
  Steps otherwise = block(node.otherwise);
  --branches_;
  if (!checked) return checked;
  checked->expected = node.expected.value_or(model::Outcome::Ok);
  checked->otherwise = std::move(otherwise);
  return checked;
}

std::optional<Step> StepChecker::check(const ast::Branch& node, const ast::Step& step) {
  if (node.condition) name_draws(ast::print(*node.condition));
  const ExprPtr condition = node.condition ? checker_.single(checker_.bools(checker_.expression(*node.condition)))
                                           : checker_.literal({Kind::Bool}, 1, step.span);
  const auto branch = [&](const ast::Steps& steps, bool taken) {
    const Checker::Nested nested(checker_);
    checker_.assume(condition, taken);
    return block(steps);
  };
  Step checked{Action::Branch, step.span, {condition}};
  branches_ += node.condition ? 1 : 0;
  checked.body = branch(node.then, true);
  checked.otherwise = branch(node.otherwise, false);
  branches_ -= node.condition ? 1 : 0;
  return checked;
}

Step StepChecker::repeat(std::span<const ast::ForClause> clauses, const ast::Steps& body, Span span) {
  name_draws(ast::print(*clauses[0].source));
  const ast::Name& variable = clauses[0].variable;
  const ExprPtr list = checker_.generate(clauses.first(1), span, [&] { return checker_.named(variable, {}); });
  const Checker::Nested nested(checker_);
  Step checked{Action::Repeat, span, {list}, -1, bind(variable, list->failed() ? Type{} : list->type.element())};
  // The filter held when the list was made, and still does unless the body spoils it.
  if (clauses[0].filter) checker_.assume(checker_.expression(*clauses[0].filter), true);
  const auto check_body = [&] {
    return clauses.size() > 1 ? Steps{repeat(clauses.subspan(1), body, span)} : block(body);
  };
  const auto facts = checker_.present_;
  const auto repeats = repeats_;
  checked.body = check_body();
  if (checker_.present_ != facts) {  // The next turn cannot rely on them either.
    repeats_ = repeats;
    checked.body = check_body();
  }
  return checked;
}

std::optional<Step> StepChecker::check(const ast::Repeat& node, const ast::Step& step) {
  ++loops_;
  Step checked = repeat(node.clauses, node.body, step.span);
  --loops_;
  return checked;
}

std::optional<Step> StepChecker::check(const ast::Run& node, const ast::Step& step) {
  if (!test_) misplaced(step.span, "`run` belongs in a test");
  const ExprPtr ticks = checker_.coerce(checker_.expression(*node.ticks), {.kind = Kind::Int, .bare = true});
  std::ranges::fill(checker_.present_, nullptr);
  return Step{Action::Run, step.span, {ticks}};
}

}  // namespace oikos::checking
