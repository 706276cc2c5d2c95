#include "compiler/graph/program.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "compiler/graph/changes.h"
#include "compiler/graph/commands.h"
#include "compiler/graph/start_order.h"

namespace oikos::graph {
namespace {

using model::Role;

void append(Nodes& to, const Nodes& from) { to.insert(to.end(), from.begin(), from.end()); }

rt::Step step(rt::Action action, int subject = -1) { return {action, subject, -1, {}}; }

class PhaseBuilder {
 public:
  PhaseBuilder(const model::Model& model, Layout& layout, Effects& effects, Schema& schema)
      : model_(model), layout_(layout), effects_(effects), schema_(schema) {}

  Phase start(const std::vector<int>& levels) {
    std::map<int, std::vector<int>> by_level;
    for (const int value : needed_by(where(&model::Value::stored))) {
      by_level[levels[value]].push_back(value);
      list_uses(value);
    }
    Phase phase;
    std::map<int, std::size_t> key_fields;  // Those of each entity that have started.
    for (const auto& [level, values] : by_level) {
      for (const int value : values) {
        if (model_.values[value].role == Role::Link) phase.emplace_back(step(rt::Action::Resolve, value));
      }
      phase.emplace_back(effects_of(values));
      for (const int index : values) {
        const model::Value& value = model_.values[index];
        if (value.role == Role::Rows) allocate(phase, value.target);
        if (model_.in_key(index) && ++key_fields[value.entity] == model_.entities[value.entity].key.size()) {
          phase.emplace_back(step(rt::Action::Index, value.entity));
        }
        regroup(phase, index);
      }
    }
    phase.emplace_back(step(rt::Action::Cluster));
    return phase;
  }

  Phase tick() {
    const auto reported = [](const model::Value& value) {
      return value.role == Role::Out && value.entity == model::world;
    };
    live_ = needed_by(where([&](const model::Value& value) {
      return reported(value) || value.role == Role::Next || value.role == Role::Check || value.role == Role::Rule;
    }));
    Nodes effects = effects_of(live_);
    for (const int value : where(reported)) append(effects, effects_.record(value, rt::Source::Flow));
    Phase phase{effects};
    for (const int value : live_) {
      if (model_.values[value].role == Role::Next) regroup(phase, model_.values[value].target);
    }
    return phase;
  }

  /// Call it after `tick`.
  Phase watch(const std::function<bool(const model::Value&)>& watched) {
    std::vector<int> wanted;
    Nodes effects;
    for (const int value : watched ? where(watched) : std::vector<int>{}) {
      if (schema_.values[value].source != rt::Source::None || schema_.values[value].role == rt::Role::Hidden) continue;
      append(effects, effects_.record(value, rt::Source::Watch));
      wanted.push_back(value);
    }
    const auto is_live = [&](int value) {
      return model_.values[value].stored() || std::ranges::binary_search(live_, value);
    };
    for (const int value : needed_by(wanted)) {
      if (is_live(value)) continue;
      append(effects, effects_[value]);
      list_uses(value);
    }
    return effects.empty() ? Phase{} : Phase{effects};
  }

  Phase invariants() {
    return {effects_of(needed_by(where([](const model::Value& value) { return value.role == Role::Invariant; })))};
  }

 private:
  std::vector<int> where(const std::function<bool(const model::Value&)>& holds) {
    std::vector<int> values;
    for (int value = 0; value < std::ssize(model_.values); ++value) {
      if (holds(model_.values[value])) values.push_back(value);
    }
    return values;
  }

  /// These, and the computed values that they read; sorted.
  std::vector<int> needed_by(std::vector<int> values) {
    std::unordered_set<int> seen(values.begin(), values.end());
    for (std::size_t i = 0; i < values.size(); ++i) {
      for (const model::Read& read : model_.values[values[i]].reads) {
        if (!model_.values[read.value].stored() && seen.insert(read.value).second) values.push_back(read.value);
      }
    }
    std::ranges::sort(values);
    return values;
  }

  void list_uses(int value) {
    std::vector<std::int32_t> uses;
    for (const model::Read& read : model_.values[value].reads) {
      if (!model_.values[read.value].stored()) uses.push_back(read.value);
    }
    schema_.values[value].uses = schema_.keep(std::move(uses));
  }

  Nodes effects_of(const std::vector<int>& values) {
    Nodes effects;
    for (const int value : values) {
      append(effects, effects_[value]);
      for (const model::MessagePiece& piece : model_.values[value].message) {
        if (piece.value >= 0 && !model_.values[piece.value].stored())
          append(effects, effects_.record(piece.value, rt::Source::Flow));
      }
    }
    return effects;
  }

  void allocate(Phase& phase, int entity) {
    phase.emplace_back(step(rt::Action::Allocate, entity));
    if (!model_.entities[entity].listed.empty()) phase.emplace_back(effects_.listing(entity));
  }

  void regroup(Phase& phase, int link) {
    if (const auto group = layout_.groups().find(link); group != layout_.groups().end()) {
      phase.emplace_back(step(rt::Action::Group, group->second));
    }
  }

  const model::Model& model_;
  Layout& layout_;
  Effects& effects_;
  Schema& schema_;
  std::vector<int> live_;
};

void print(const Graph& graph, const Phase& phase, std::string& text) {
  std::set<NodeId> live;
  Nodes open;
  for (const auto& entry : phase) {
    if (const auto* effects = std::get_if<Nodes>(&entry)) append(open, *effects);
  }
  while (!open.empty()) {
    const NodeId node = open.back();
    open.pop_back();
    if (live.insert(node).second) append(open, graph[node].operands);
  }
  for (const NodeId node : live) text += "  " + print(graph, node) + "\n";
}

}  // namespace

std::optional<Program> build_program(const model::Model& model, const Sources& sources, const Request& request,
                                     Diagnostics& diagnostics) {
  Span at;
  try {
    Program program{Graph(sources, request.optimisations)};
    program.graph.uses = request.uses;
    const StartOrder order = order_start(model);
    Layout layout(model, find_changes(model, request.tests), order.homes, program.graph);
    Effects effects(model, layout, program.graph);
    const auto claim_new_nodes = [&](int value) {
      if (request.profile) program.owners.resize(program.graph.size(), model.values[value].stored() ? -1 : value);
    };
    for (const int value : model.order) {
      at = model.values[value].span;
      effects.define(value);
      claim_new_nodes(value);
    }
    std::vector<std::vector<Decision>> decisions;
    decisions.reserve(model.rules.size());
    for (const model::Rule& rule : model.rules) {
      decisions.push_back(effects.decide(rule));
      claim_new_nodes(rule.value);
    }
    PhaseBuilder phases(model, layout, effects, program.graph.schema);
    program.start = phases.start(order.levels);
    program.tick = phases.tick();
    program.watch = phases.watch(request.watched);
    program.invariants = phases.invariants();

    CommandWriter commands(model, layout, program.graph);
    const auto write = [&](const std::vector<model::Script>& scripts, std::vector<Procedure>& procedures) {
      for (const model::Script& script : scripts) {
        at = script.span;
        procedures.push_back(commands.script(script));
      }
    };
    for (const model::Rule& rule : model.rules) {
      at = model.values[rule.value].span;
      program.rules.push_back(commands.rule(rule, decisions[program.rules.size()]));
    }
    for (const model::Scenario& scenario : model.scenarios) {
      program.scenarios.emplace_back();
      if (request.scenario.value_or(scenario.name) == scenario.name) write(scenario.scripts, program.scenarios.back());
    }
    for (const model::View& view : model.views) {
      at = view.span;
      program.views.emplace_back();
      if (!request.views || std::ranges::count(*request.views, view.name) > 0)
        program.views.back() = commands.view(view);
    }
    if (request.tests) write(model.tests, program.tests);
    return program;
  } catch (const Misplaced& error) {
    diagnostics.emplace_back(Diagnostic{Code::Misplaced, error.span, error.reason}).hint(error.hint);
    return std::nullopt;
  } catch (const TooLarge& limit) {
    diagnostics.push_back({Code::Limit, at, limit.reason});
    return std::nullopt;
  }
}

std::string print(const Program& program) {
  std::string text;
  for (const auto& [name, phase] :
       {std::pair("start", &program.start), {"tick", &program.tick}, {"watch", &program.watch}}) {
    text += std::string(name) + ":\n";
    print(program.graph, *phase, text);
  }
  return text;
}

}  // namespace oikos::graph
