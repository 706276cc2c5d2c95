#include "compiler/lower/math/term.h"

#include <algorithm>
#include <bit>
#include <string>
#include <utility>
#include <vector>

namespace oikos::lower::math {
namespace {

const Scope& scope_of(std::initializer_list<Term> operands) {
  return std::ranges::find_if_not(operands, &Term::is_literal)->scope();
}

std::vector<ir::Value> values_of(std::initializer_list<Term> operands) {
  const Scope& scope = scope_of(operands);
  std::vector<ir::Value> values;
  values.reserve(operands.size());
  for (const Term& operand : operands) values.push_back(operand.in(scope));
  return values;
}

ir::Value with_lanes_of(Term like, Term term) {
  const Scope& scope = like.scope();
  return scope.builder.is_vector(like.in(scope)) ? scope.builder.splat(term.in(scope)) : term.in(scope);
}

using Branch = void (ir::Builder::*)(ir::Value, const std::function<void()>&);

Term select_by(Branch branch, Term condition, const std::function<Term()>& special, Term usual) {
  const Scope& scope = condition.scope();
  const Variable result(condition, usual);
  (scope.builder.*branch)(scope.builder.any(condition.in(scope)),
                          [&] { result.set(select(condition, special(), usual)); });
  return result.get();
}

ir::Function define(ir::Module& module, ir::Function signature, const Helper& helper) {
  const auto count = static_cast<int>(signature.parameters.size());
  ir::Builder builder(std::move(signature), module.width);
  const Scope scope{module, builder};
  std::vector<Term> parameters;
  parameters.reserve(count);
  for (int i = 0; i < count; ++i) parameters.emplace_back(scope, builder.parameter(i));
  builder.give(helper.body(parameters).in(scope));
  return std::move(builder).finish();
}

}  // namespace

Term::Term(double literal) : scalar_(ir::Scalar::Real), bits_(std::bit_cast<std::int64_t>(literal)) {}

ir::Value Term::in(const Scope& scope) const { return is_literal() ? scope.builder.constant(scalar_, bits_) : value_; }

Term compute(ir::Arithmetic op, std::initializer_list<Term> operands) {
  const Scope& scope = scope_of(operands);
  return {scope, scope.builder.compute(op, values_of(operands))};
}

Term look_up(std::span<const double> table, Term index) {
  const Scope& scope = index.scope();
  auto& data = scope.module.data;
  auto found = std::ranges::find_if(data, [&](const auto& other) { return std::ranges::equal(other, table); });
  if (found == data.end()) found = data.emplace(found, table.begin(), table.end());
  const ir::Value pointer = scope.builder.data(static_cast<int>(found - data.begin()));
  return {scope, scope.builder.gather(rt::Element::F64, pointer, index.in(scope))};
}

Variable::Variable(Term like, Term first)
    : scope_(like.scope()), variable_(scope_.builder.variable(with_lanes_of(like, first))) {}

Term Variable::get() const { return {scope_, scope_.builder.get(variable_)}; }

void Variable::set(Term value) const { scope_.builder.set(variable_, value.in(scope_)); }

void repeat_while(const Variable& active, const std::function<void()>& body) {
  const Scope& scope = active.get().scope();
  scope.builder.loop([&] {
    scope.builder.break_unless(scope.builder.any(active.get().in(scope)));
    body();
  });
}

Term select_lazily(Term condition, const std::function<Term()>& special, Term usual) {
  return select_by(&ir::Builder::when, condition, special, usual);
}

Term select_rarely(Term condition, const std::function<Term()>& special, Term usual) {
  return select_by(&ir::Builder::rarely, condition, special, usual);
}

Term call(const Helper& helper, std::initializer_list<Term> operands) {
  const Scope& scope = scope_of(operands);
  ir::Builder& builder = scope.builder;
  std::vector<ir::Value> values = values_of(operands);
  const bool is_vector = std::ranges::any_of(values, [&](ir::Value value) { return builder.is_vector(value); });
  ir::Function signature;
  signature.name = std::string("math_") + helper.name + (is_vector ? "_lanes" : "");
  signature.comment = helper.comment;
  signature.hot = helper.hot;
  for (ir::Value& value : values) {
    if (is_vector) value = builder.splat(value);
    signature.parameters.push_back(builder.type(value));
  }
  const ir::Type result = signature.result = {helper.result, signature.parameters.front().lanes};

  auto& helpers = scope.module.helpers;
  auto found = std::ranges::find(helpers, signature.name, &ir::Function::name);
  if (found == helpers.end()) {
    ir::Function function = define(scope.module, std::move(signature), helper);  // Adds the helpers that it calls.
    found = helpers.insert(helpers.end(), std::move(function));
  }
  return {scope, builder.call(static_cast<int>(found - helpers.begin()), result, std::move(values))};
}

}  // namespace oikos::lower::math
