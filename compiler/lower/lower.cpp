#include "compiler/lower/lower.h"

#include <fmt/format.h>

#include "compiler/lower/emitter.h"

namespace oikos::lower {
namespace {

using schedule::When;

ir::Function write_kernel(const graph::Graph& graph, const schedule::Plan& plan, int number, ir::Module& module) {
  const int table = plan.kernels[number].table;
  ir::Function function;
  function.name = fmt::format("{}_{}", name(plan.when), module.kernels.size());
  function.comment = fmt::format("over {}", graph.schema.tables[table].name);
  function.hot = plan.when == When::Tick || plan.when == When::Watch;
  function.parameters = {{ir::Scalar::Pointer}, {ir::Scalar::Int}, {ir::Scalar::Int}};
  ir::Builder builder(std::move(function), module.width, graph.optimisations.hoist);
  Emitter(graph, plan, number, module, builder).write_kernel();
  return std::move(builder).finish();
}

rt::Phase write_phase(graph::Graph& graph, const schedule::Plan& plan, ir::Module& module) {
  std::vector<rt::Step> steps = plan.steps;
  for (rt::Step& step : steps) {
    if (step.action != rt::Action::Run) continue;
    step.costs = graph.schema.keep(plan.kernels[step.subject].costs);
    module.kernels.push_back(write_kernel(graph, plan, step.subject, module));
    step.subject = static_cast<std::int32_t>(module.kernels.size()) - 1;
  }
  return graph.schema.keep(std::move(steps));
}

rt::List<const char*> list_texts(graph::Schema& schema, const std::vector<std::string>& texts) {
  std::vector<const char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  return schema.keep(std::move(pointers));
}

template <class T>
rt::List<T> list(const std::vector<T>& items) {
  return {items.data(), static_cast<std::int32_t>(items.size())};
}

}  // namespace

Lowered lower(const model::Model& model, graph::Graph& graph, const schedule::Schedule& schedule, std::string name,
              int width) {
  graph::Schema& schema = graph.schema;
  ir::Module module{width, graph.data, {}, {}};
  std::vector<rt::Enum> enums;
  enums.reserve(model.enums.size());
  for (const model::Enum& keys : model.enums) enums.push_back({keys.name.c_str(), list_texts(schema, keys.keys)});
  rt::Descriptor descriptor{.name = schema.keep(std::move(name)),
                            .cells = schema.cells,
                            .texts = list_texts(schema, model.texts),
                            .enums = schema.keep(std::move(enums)),
                            .tables = list(schema.tables),
                            .columns = list(schema.columns),
                            .groups = list(schema.groups),
                            .values = list(schema.values),
                            .sites = list(schema.sites),
                            .guards = list(schema.guards),
                            .kernels = {},
                            .start = write_phase(graph, schedule.start, module),
                            .tick = write_phase(graph, schedule.tick, module),
                            .watch = write_phase(graph, schedule.watch, module),
                            .tests = {}};
  std::vector<rt::Test> tests;
  for (const auto& plans : schedule.tests) {
    const model::Test& test = model.tests[tests.size()];
    std::vector<rt::TestStep> steps;
    steps.reserve(plans.size());
    for (const schedule::Plan& plan : plans)
      steps.push_back({test.steps[steps.size()].ticks, write_phase(graph, plan, module)});
    tests.push_back({test.name.c_str(), schema.place(test.span), schema.keep(std::move(steps))});
  }
  descriptor.tests = schema.keep(std::move(tests));
  return {std::move(module), descriptor};
}

}  // namespace oikos::lower
