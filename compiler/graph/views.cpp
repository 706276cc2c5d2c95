// A view is a procedure that hands its result to the runtime. Each `let` and `out` is a statement, and an `if` at the
// top of one is a real branch, so that what a viewer may not see costs nothing.
#include "compiler/graph/commands.h"

namespace oikos::graph {

using model::Kind;

Environment CommandWriter::take_arguments(const model::View& view) {
  Env env{model::world, number(0), {model::salt_of("view " + view.name)}};
  int inputs = 0;
  std::int64_t next = 0;
  const auto take = [&](const model::Type& type) {
    const Scalars value = keep(evaluator_.items(procedure_->locals[0], number(next), type));
    next += std::ssize(value);
    env = env.with(inputs++, {value});
    return value.back().value;
  };
  for (const model::View::Parameter& parameter : view.parameters) {
    if (parameter.has_default) take({Kind::Bool});
    const NodeId value = take(parameter.type);
    const model::Type& type = parameter.type.core();
    if (type.is(Kind::Row)) env.turn.items.push_back(graph_.id(type.index, value));
  }
  return env;
}

Scalars CommandWriter::keep(const Scalars& value) {
  Scalars both;
  for (const Scalar& part : value) both.insert(both.end(), {op_.clean(part.value), op_.clean(part.fault)});
  const Nodes held = snapshot(both);
  Scalars kept;
  for (std::size_t i = 0; i < held.size(); i += 2) kept.push_back({held[i], held[i + 1]});
  return kept;
}

Val CommandWriter::work_out_branch(const model::Expr& expr, const Env& env) {
  const Scalar condition = keep(evaluator_.scalars(expr[0], env))[0];
  Scalars result;
  for (const Scalar& zero : evaluator_.zero(expr.type)) result.push_back({variable(zero.value), variable(zero.fault)});
  for (const int side : {1, 2}) {
    when(side == 1 ? condition.value : op_(ir::Arithmetic::Not, condition.value), [&] {
      const Scalars taken = work_out(expr[side], env).scalars;
      for (std::size_t i = 0; i < taken.size(); ++i)
        assign({result[i].value, result[i].fault}, {taken[i].value, op_.worst(condition.fault, taken[i].fault)});
    });
  }
  return {result};
}

Val CommandWriter::work_out(const model::Expr& expr, const Env& env) {
  if (expr.type.is(Kind::Array)) return evaluator_.evaluate(expr, env);
  if (expr.op == model::Op::Let) return work_out(expr[1], env.with(expr.index, work_out(expr[0], env)));
  if (expr.op == model::Op::If && expr[0].type.is(Kind::Bool)) return work_out_branch(expr, env);
  return {keep(evaluator_.scalars(expr, env))};
}

Procedure CommandWriter::view(const model::View& view) {
  graph_.viewing = true;
  Procedure procedure = begin(view.name, false, [&] {
    actor_ = {model::world, number(0), -1};
    evaluator_.forget_calls();
    region({}, [&] {
      Env env = take_arguments(view);
      const model::Expr* call = view.result;
      for (; call->op == model::Op::Let; call = call->operands[1])
        env = env.with(call->index, work_out((*call)[0], env));
      Env inner = env;
      for (int i = 0; i + 1 < std::ssize(call->operands); ++i) inner = inner.with(i, work_out((*call)[i], env));
      const Scalars result = work_out(*call->operands.back(), inner).scalars;
      service(rt::Service::Answer, snapshot({evaluator_.seal(result)}));
    });
  });
  graph_.viewing = false;
  return procedure;
}

}  // namespace oikos::graph
