// A view is a procedure of one step, which hands its result to the runtime.
#include "compiler/graph/commands.h"

namespace oikos::graph {

Procedure CommandWriter::view(const model::View& view) {
  return begin(view.name, false, [&] {
    actor_ = {model::world, number(0), -1};
    evaluator_.forget_calls();
    region({}, [&] {
      Env env{model::world, number(0), {model::salt_of("view " + view.name)}};
      const NodeId arguments = procedure_->locals[0];
      int inputs = 0;
      std::int64_t next = 0;
      const auto take = [&](const model::Type& type) {
        const Val value = {
            evaluator_.with_fault({snapshot(evaluator_.items(arguments, number(next), type)), op_.no_fault})};
        next += std::ssize(value.scalars);
        env = env.with(inputs++, value);
        return value.scalars.back().value;
      };
      for (const model::View::Parameter& parameter : view.parameters) {
        if (parameter.has_default) take({model::Kind::Bool});
        const NodeId value = take(parameter.type);
        const model::Type& type = parameter.type.core();
        if (type.is(model::Kind::Row)) env.turn.items.push_back(graph_.id(type.index, value));
      }
      service(rt::Service::Answer, snapshot({evaluator_.seal(evaluator_.scalars(*view.result, env))}));
    });
  });
}

}  // namespace oikos::graph
