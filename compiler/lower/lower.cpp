#include "compiler/lower/lower.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/ir/batches.h"
#include "compiler/ir/interleave.h"
#include "compiler/lower/emitter.h"
#include "compiler/lower/shapes.h"
#include "compiler/lower/tick_loop.h"
#include "compiler/schedule/shares.h"

namespace oikos::lower {
namespace {

using schedule::When;

class ModuleWriter {
 public:
  ModuleWriter(graph::Graph& graph, const schedule::Caches& caches, schedule::Shares& shares, int width)
      : module{width, graph.data, {}, {}}, graph_(graph), live_{caches, 0}, shares_(shares) {}

  /// A tick `runs_unbroken` if nothing comes between it and the next.
  rt::Phase phase(const schedule::Plan& plan, bool runs_unbroken = false) {
    std::vector<rt::Step> steps = plan.steps;
    for (rt::Step& step : steps) {
      if (step.action != rt::Action::Run) continue;
      const int number = step.subject;
      step.costs = graph_.schema.keep(plan.kernels[number].costs);
      step.subject =
          add(plan.when, fmt::format("over {}", graph_.schema.tables[step.other].name), plan.when != When::Start,
              [&](ir::Builder& builder) { Emitter(graph_, plan, module, builder).write_kernel(number); });
      interleave_last(plan, number);
    }
    shares_.add(plan, steps);
    if (runs_unbroken && steps.size() == 1) repeat(steps.front());
    return graph_.schema.keep(std::move(steps));
  }

  void caches(bool hot) {
    const schedule::Plan plan{When::Act};
    live_.first_kernel = static_cast<int>(module.kernels.size());
    for (const auto& entry : live_.caches) {
      add(plan.when, "a value that commands read", hot,
          [&](ir::Builder& builder) { Emitter(graph_, plan, module, builder, &live_).write_cache(entry.first); });
    }
  }

  int procedure(const graph::Procedure& procedure) {
    const schedule::Plan plan{procedure.script ? When::Script : When::Act};
    return add(plan.when, procedure.comment, !procedure.script, [&](ir::Builder& builder) {
      Emitter(graph_, plan, module, builder, &live_).write_procedure(procedure);
    });
  }

  /// Where the run is not known, a rule is written for the usual one, and hands any other to a second kernel.
  int rule(const graph::Procedure& steps) {
    if (graph_.uses.certain) return procedure(steps);
    const int general = procedure(steps);
    module.kernels[general].hot = false;
    const graph::Uses uses = std::exchange(graph_.uses, {.ledger = false, .load = false});
    const schedule::Plan plan{When::Act};
    const int usual = add(plan.when, steps.comment, true, [&](ir::Builder& builder) {
      Emitter(graph_, plan, module, builder, &live_).write_usual(steps, general);
    });
    graph_.uses = uses;
    return usual;
  }

  rt::List<rt::Script> scripts(const std::vector<model::Script>& declared,
                               const std::vector<graph::Procedure>& procedures) {
    std::vector<rt::Script> written;
    for (const graph::Procedure& steps : procedures) {
      const model::Script& script = declared[written.size()];
      written.push_back({script.name.c_str(), graph_.schema.place(script.span), script.tick, procedure(steps)});
    }
    return graph_.schema.keep(std::move(written));
  }

  ir::Module module;

 private:
  int add(When when, std::string comment, bool hot, const std::function<void(ir::Builder&)>& write) {
    ir::Function function;
    function.name = fmt::format("{}_{}", name(when), module.kernels.size());
    function.comment = std::move(comment);
    function.hot = hot;
    function.parameters = {{ir::Scalar::Pointer}, {ir::Scalar::Int}, {ir::Scalar::Int}};
    ir::Builder builder(std::move(function), when >= When::Act ? 1 : module.width, graph_.optimisations.hoist);
    write(builder);
    module.kernels.push_back(std::move(builder).finish());
    return static_cast<int>(module.kernels.size()) - 1;
  }

  /// Writes the last kernel again if it is mostly calls, and its vectors are narrow enough to be doubled.
  void interleave_last(const schedule::Plan& plan, int number) {
    ir::Function& kernel = module.kernels.back();
    if (!graph_.optimisations.interleave || !kernel.hot || 2 * module.width > rt::max_lanes) return;
    const std::size_t called = ir::called_size(module, kernel);
    if (called < ir::size(kernel) || called > inlining_left_) return;
    inlining_left_ -= called;
    ir::Module wide{2 * module.width, module.data, {}, {}, module.lists};
    ir::Builder builder(ir::signature_of(kernel), wide.width, graph_.optimisations.hoist);
    Emitter(graph_, plan, wide, builder).write_kernel(number);
    module.data = wide.data;
    module.lists = wide.lists;
    kernel = ir::interleave(wide, std::move(builder).finish(), module);
  }

  void repeat(rt::Step& step) {
    if (!graph_.optimisations.tick_loop || step.action != rt::Action::Run || step.other != rt::world_table) return;
    if (auto loop = loop_over_ticks(module.kernels[step.subject], module.width)) {
      module.kernels[step.subject] = std::move(*loop);
      step.action = rt::Action::Repeat;
    }
  }

  /// Interleaving takes compile time, so a module has only this many instructions to inline: some forty powers.
  std::size_t inlining_left_ = 6'000;
  graph::Graph& graph_;
  Live live_;
  schedule::Shares& shares_;
};

/// `describe(item, its number)` for each.
template <class Items, class Describe>
auto list_each(graph::Schema& schema, const Items& items, const Describe& describe) {
  std::vector<decltype(describe(items[0], 0))> described;
  described.reserve(items.size());
  for (const auto& item : items) described.push_back(describe(item, described.size()));
  return schema.keep(std::move(described));
}

template <class T>
rt::List<T> list(const std::vector<T>& items) {
  return {items.data(), static_cast<std::int32_t>(items.size())};
}

}  // namespace

Lowered lower(const model::Model& model, graph::Program& program, const schedule::Schedule& schedule, std::string name,
              int width) {
  graph::Schema& schema = program.graph.schema;
  schedule::Shares shares(model, program);
  ModuleWriter writer(program.graph, schedule.caches, shares, width);
  writer.caches(!model.rules.empty() ||
                std::ranges::any_of(program.views, [](const auto& view) { return view.has_value(); }));
  const auto texts = [&](const std::vector<std::string>& all) {
    return list_each(schema, all, [](const std::string& text, std::size_t) { return text.c_str(); });
  };
  const auto describe_enum = [&](const model::Enum& keys, std::size_t) {
    return rt::Enum{keys.name.c_str(), texts(keys.keys), texts(keys.was)};
  };
  const auto describe_rule = [&](const model::Rule& rule, std::size_t i) {
    return rt::Rule{model.values[rule.value].entity, writer.rule(program.rules[i])};
  };
  const auto describe_scenario = [&](const model::Scenario& scenario, std::size_t i) {
    return rt::Scenario{scenario.name.c_str(), writer.scripts(scenario.scripts, program.scenarios[i])};
  };
  rt::Descriptor descriptor{
      .name = schema.keep(std::move(name)),
      .cells = schema.cells,
      .texts = texts(model.texts),
      .enums = list_each(schema, model.enums, describe_enum),
      .tables = list(schema.tables),
      .columns = list(schema.columns),
      .groups = list(schema.groups),
      .links = list(schema.links),
      .values = list(schema.values),
      .sites = list(schema.sites),
      .guards = list(schema.guards),
      .kernels = {},
      .start = writer.phase(schedule.start),
      .prime = writer.phase(schedule.prime),
      .tick = writer.phase(schedule.tick, model.rules.empty() && schedule.invariants.steps.empty()),
      .invariants = writer.phase(schedule.invariants),
      .rules = list_each(schema, model.rules, describe_rule),
      .watch = writer.phase(schedule.watch),
      .exchanges = list_each(schema, model.exchange_names,
                             [](const auto& exchange, std::size_t) { return exchange.name.c_str(); }),
      .transfers = list(schema.transfers),
      .scenarios = list_each(schema, model.scenarios, describe_scenario),
      .tests = writer.scripts(model.tests, program.tests)};
  Shapes shapes(model, schema);
  descriptor.views = list_each(schema, model.views, [&](const model::View& view, std::size_t i) {
    const std::optional<graph::Procedure>& procedure = program.views[i];
    return shapes.describe(view, procedure ? writer.procedure(*procedure) : -1);
  });
  descriptor.shapes = std::move(shapes).finish();
  descriptor.shares = shares.finish(descriptor.rules);
  return {std::move(writer.module), descriptor};
}

}  // namespace oikos::lower
