// Checks the steps of one exchange or script. Its parts are in steps.cpp and changes.cpp.
#pragma once

#include "lang/check/checker.h"

namespace oikos::checking {

class StepChecker {
 public:
  StepChecker(Session& session, bool script)
      : session_(session),
        space_(session.space),
        script_(script),
        checker_(session, space_.top(), footprint_, script) {}

  /// The number of that exchange for these types, which is checked on first use; -1 if it calls itself.
  static int exchange(Session& session, int name, const std::vector<Type>& types, Span called_at);
  void script(const ast::Steps& steps, bool is_test, model::Script& script);

 private:
  using Step = model::Step;
  using Steps = std::vector<Step>;
  using Action = model::Action;

  // steps.cpp
  Steps exchange_steps(const ast::Steps& steps);
  Steps block(const ast::Steps& steps);
  void add(const ast::Step& step, Steps& steps);
  void name_draws(const std::string& text);
  /// Reports a value that holds an array.
  ExprPtr plain(ExprPtr value);
  void misplaced(Span span, const char* message);
  int bind(const ast::Name& name, const Type& type);
  std::optional<Step> check(const ast::Broken& node, const ast::Step& step);
  std::optional<Step> check(const ast::Require& node, const ast::Step& step);
  std::optional<Step> check(const ast::Bind& node, const ast::Step& step);
  std::optional<Step> check(const ast::Invoke& node, const ast::Step& step);
  std::optional<Step> check(const ast::Branch& node, const ast::Step& step);
  std::optional<Step> check(const ast::Repeat& node, const ast::Step& step);
  std::optional<Step> check(const ast::Run& node, const ast::Step& step);
  std::optional<Step> out(const ast::Binding& binding, ExprPtr value, Span span);
  std::optional<Step> invoke(Action action, const ast::Call& call, const std::optional<ast::Name>& result, Span span);
  Step repeat(std::span<const ast::ForClause> clauses, const ast::Steps& body, Span span);

  // changes.cpp
  std::optional<Step> check(const ast::Transfer& node, const ast::Step& step);
  std::optional<Step> check(const ast::Set& node, const ast::Step& step);
  std::optional<Step> check(const ast::Spawn& node, const ast::Step& step);
  std::optional<Step> check(const ast::Remove& node, const ast::Step& step);
  std::optional<Step> check(const ast::Emit& node, const ast::Step& step);
  ExprPtr target(const ast::Expr& expr);
  void refuse_grid(int entity, Span span);
  ExprPtr amount_target(const ast::Expr& expr);
  /// Notes them, and forgets the narrowings that they could spoil. Adding or taking makes no field `none`.
  void change(const model::Changes& changes, bool only_amounts = false);
  [[nodiscard]] bool could_change(const Expr& expr, const model::Changes& changes) const;

  Session& session_;
  Workspace& space_;
  bool script_;
  bool test_ = false;
  int branches_ = 0;
  int loops_ = 0;
  Footprint footprint_;
  Checker checker_;
  model::Changes changes_;
  model::Changes latest_;  ///< Those of the last step.
  model::Record outs_;
  std::map<std::string, int> repeats_;
};

}  // namespace oikos::checking
