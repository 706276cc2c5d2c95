#include "lang/check/wiring.h"

#include <fmt/format.h>

#include <algorithm>

#include "lang/check/keys.h"
#include "lang/syntax/print.h"

namespace oikos::checking {
namespace {

using Is = Symbol::Is;

bool is_array(const Plan& plan) { return plan.type && plan.type->is(Kind::Array); }

bool is_broken(const Plan& plan) { return plan.type && plan.type->is(Kind::Error); }

void feed(Workspace& space, int port, const Formula& formula) {
  Plan& plan = space.plans[port];
  if (plan.formulas.empty() || is_array(plan)) return plan.formulas.push_back(formula);
  if (is_broken(plan)) return;
  const auto [first, second] = std::minmax(plan.formulas[0].span, formula.span);
  space.error(Code::TooManyEdges, second, fmt::format("`{}` has two edges", space.model.values[port].name))
      .label(first, "the first is here")
      .hint("a plain port takes one edge; an array port, such as `in x: [real]`, takes any number");
}

class Wirer {
 public:
  Wirer(Workspace& space, const Scope& scope) : space_(space), scope_(scope) {}

  void follow(const ast::Edge& edge, Span span) {
    if (edge.delayed && scope_.kind != nullptr && !scope_.kind->is_graph) report_memory(space_, scope_, span);
    const ast::Expr& target = *edge.target;
    if (const auto* name = std::get_if<ast::Identifier>(&target.node)) return into_name(edge, span, name->name);
    if (const auto* member = std::get_if<ast::Member>(&target.node)) return into_ports(edge, span, *member);
    bad_target(target);
  }

  /// An edge went astray, and may have been meant for a port that now looks open.
  [[nodiscard]] bool astray() const { return astray_; }

 private:
  void bad_target(const ast::Expr& target) {
    astray_ = true;
    if (std::holds_alternative<ast::Invalid>(target.node)) return;
    space_
        .error(Code::BadEdge, target.span,
               "an edge must end at an instance's `in` port, or at a whole `state` or `link`")
        .hint("they must be declared beside the edge");
  }

  const Symbol* find(const ast::Name& name) {
    const Symbol* symbol = &scope_ == &space_.top() ? space_.find_global(name) : scope_.find(name.text);
    if (symbol != nullptr && symbol->is != Is::Broken) return symbol;
    astray_ = true;
    if (symbol != nullptr) return nullptr;
    if (const Symbol* global = space_.find_global(name)) {
      space_.error(Code::BadEdge, name.span, fmt::format("`{}` is not declared beside this edge", name.text))
          .label(global->span, "it is declared here")
          .hint("put the edge there; it can gather from many rows with `sum`");
    } else {
      space_.unknown(name, "name", scope_.all_names());
    }
    return nullptr;
  }

  void into_name(const ast::Edge& edge, Span span, const std::string& name) {
    const Symbol* symbol = find({name, edge.target->span});
    if (symbol == nullptr) return;
    if (symbol->is != Is::Value) return bad_target(*edge.target);
    const Role role = space_.model.values[symbol->index].role;
    if (role == Role::State || role == Role::Link) return into_state(edge, span, symbol->index, name);
    const bool of_part = role == Role::In && scope_.kind == nullptr;
    if (of_part || ((role == Role::Let || role == Role::Out || role == Role::Port) &&
                    !space_.plans[symbol->index].declaration->value)) {
      return into_port(edge, span, symbol->index, std::nullopt);
    }
    space_.error(Code::BadEdge, edge.target->span, fmt::format("`{}` cannot take an edge", name))
        .label(symbol->span, "declared here")
        .hint("only a `state` or a `link` changes from one tick to the next");
  }

  void into_state(const ast::Edge& edge, Span span, int state, const std::string& name) {
    if (space_.model.in_key(state)) {
      const auto message = fmt::format("`{}` is in a key, so it cannot take an edge", name);
      return explain_fixed_key(space_, state, space_.error(Code::BadEdge, edge.target->span, message));
    }
    if (!edge.delayed) {
      space_.error(Code::BadEdge, span, fmt::format("`{}` is state, so it takes a delayed edge", name))
          .hint("write `~>` in place of `->`");
      return;
    }
    if (const ast::Expr* clause = edge.init ? edge.init.get() : edge.after.get()) {
      space_.error(Code::BadEdge, clause->span, "`init` and `after` belong on an edge into a port")
          .hint(fmt::format("`{}` takes its start value where it is declared", name));
    }
    if (const auto [earlier, fresh] = fed_.try_emplace(state, span); !fresh) {
      space_.error(Code::TooManyEdges, span, fmt::format("`{}` has two delayed edges", name))
          .label(earlier->second, "the first is here")
          .hint("combine them into one expression");
      return;
    }
    send(state, {edge.source.get(), &scope_, span});
  }

  void send(int target, const Formula& formula) {
    const int next = space_.add_value(scope_, "", formula.expr->span, Role::Next);
    space_.model.values[next].name = "~> " + space_.model.values[target].name;
    space_.model.values[next].target = target;
    space_.plans[next].formulas.push_back(formula);
  }

  /// `name`, `name[Enum.key]` or `name.key`
  const Instance* instance_at(const ast::Expr& path) {
    const ast::Expr* object = nullptr;
    const ast::Name* key = nullptr;
    if (const auto* name = std::get_if<ast::Identifier>(&path.node)) {
      const Symbol* symbol = find({name->name, path.span});
      if (symbol == nullptr) return nullptr;
      if (symbol->is == Is::Instance) return &space_.instances[symbol->index];
    } else if (const auto* member = std::get_if<ast::Member>(&path.node)) {
      object = member->object.get();
      key = &member->name;
    } else if (const auto* index = std::get_if<ast::Index>(&path.node);
               index != nullptr && index->indices.size() == 1) {
      object = index->object.get();
      if (const auto* literal = std::get_if<ast::Member>(&index->indices[0]->node)) key = &literal->name;
    }
    if (key != nullptr) {
      const Instance* family = instance_at(*object);
      if (family == nullptr) return nullptr;
      if (family->keys >= 0) {
        const auto number = space_.expect_key(family->keys, *key);
        astray_ |= !number;
        return number ? &space_.instances[family->members[*number]] : nullptr;
      }
    }
    bad_target(path);
    return nullptr;
  }

  void into_ports(const ast::Edge& edge, Span span, const ast::Member& target) {
    const Instance* instance = instance_at(*target.object);
    if (instance == nullptr) return;
    if (instance->keys < 0) return into_instance(edge, span, *instance->scope, target.name, std::nullopt);
    for (int key = 0; key < std::ssize(instance->members); ++key) {
      const Scope& member = *space_.instances[instance->members[key]].scope;
      into_instance(edge, span, member, target.name, KeyChoice{instance->keys, key});
    }
  }

  void into_instance(const ast::Edge& edge, Span span, const Scope& instance, const ast::Name& name,
                     std::optional<KeyChoice> key) {
    const auto port = expect_port(space_, instance, name);
    if (port && space_.model.values[*port].role == Role::In) return into_port(edge, span, *port, key);
    astray_ = true;
    if (port)
      space_.error(Code::BadEdge, name.span, fmt::format("`{}` is an `out` port: no edge ends there", name.text));
  }

  void into_port(const ast::Edge& edge, Span span, int port, std::optional<KeyChoice> key) {
    Formula formula{edge.source.get(), &scope_, span, key};
    formula.family = edge.target.get();
    if (edge.delayed) formula.memory = remember(edge, formula, port);
    feed(space_, port, formula);
  }

  int remember(const ast::Edge& edge, const Formula& source, int port) {
    const int memory = space_.add_value(scope_, "", edge.target->span, Role::Memory);
    const Plan& into = space_.plans[port];
    Plan& plan = space_.plans[memory];
    model::Value& value = space_.model.values[memory];
    value.name = space_.model.values[port].name + "~";
    value.delay = edge.after ? delay(*edge.after) : 1;
    if (!into.is_open_array()) plan.type = is_array(into) ? into.type->element() : into.type;
    if (is_array(into)) {
      value.name +=
          fmt::format("{} {} {}", ast::print(*edge.source), edge.init ? ast::print(*edge.init) : "", value.delay);
      value.name += fmt::format(" {}", repeats_[value.name]++);
    }
    if (edge.init) {
      plan.formulas.emplace_back(source).expr = edge.init.get();
    } else {
      space_.error(Code::MissingStart, source.span, "a delayed edge into a port needs a value for the first tick")
          .hint("add `init 0`, or another start value");
      plan.type = Type{};
    }
    send(memory, source);
    return memory;
  }

  int delay(const ast::Expr& after) {
    const auto* number = std::get_if<ast::Number>(&after.node);
    if (number == nullptr || number->whole.value_or(0) < 1) {
      if (!std::holds_alternative<ast::Invalid>(after.node)) {
        space_.error(Code::NotConstant, after.span, "`after` takes a plain whole number of ticks, at least 1");
      }
    } else if (*number->whole > max_delay) {
      space_.error(Code::Limit, after.span, fmt::format("a delay cannot be longer than {} ticks", max_delay));
    } else {
      return static_cast<int>(*number->whole);
    }
    return 1;
  }

  Workspace& space_;
  const Scope& scope_;
  std::map<int, Span> fed_;
  std::map<std::string, int> repeats_;
  bool astray_ = false;
};

void report_open(Workspace& space, const Scope& scope, int index) {
  const Plan& plan = space.plans[index];
  const model::Value& value = space.model.values[index];
  if (plan.declaration == nullptr || value.stored() || !plan.formulas.empty() || plan.declaration->value) return;
  if (is_broken(plan)) return;
  const std::string& name = plan.declaration->name.text;
  if (value.role == Role::In && (plan.include != nullptr ? plan.scope : plan.scope->outer) == &scope &&
      !is_array(plan)) {
    const Span made_at = plan.include != nullptr ? plan.include->part.span : plan.scope->made_at;
    space.error(Code::Unconnected, made_at, fmt::format("nothing flows into `{}`", value.name))
        .label(value.span, "this port has no default")
        .hint(fmt::format("add the argument `{}: ...`, or an edge", name));
  } else if (value.role != Role::In && plan.scope == &scope) {
    space.error(Code::Unconnected, value.span, fmt::format("`{}` has no value", name)).hint("add `= ...`");
  }
}

}  // namespace

void report_memory(Workspace& space, const Scope& node, Span span) {
  space.error(Code::MemoryInNode, span, "a `node` has no memory")
      .hint(fmt::format("declare it as `graph {}`, which may hold state and delayed edges", node.kind->name.text));
}

std::optional<int> expect_port(Workspace& space, const Scope& instance, const ast::Name& name) {
  const auto is_port = [&](const Symbol& symbol) {
    if (symbol.is != Is::Value) return false;
    const Role role = space.model.values[symbol.index].role;
    return role == Role::In || role == Role::Port;
  };
  const std::string& kind = instance.kind->name.text;
  const Symbol* symbol = instance.find(name.text);
  if (symbol == nullptr) {
    std::vector<std::string> ports;
    for (const auto& [candidate, other] : instance.names) {
      if (is_port(other)) ports.push_back(candidate);
    }
    Workspace::suggest(
        space.error(Code::UnknownMember, name.span, fmt::format("`{}` has no port `{}`", kind, name.text)), name.text,
        std::move(ports));
  } else if (is_port(*symbol)) {
    return symbol->index;
  } else if (symbol->is != Is::Broken) {
    space.error(Code::NotVisible, name.span, fmt::format("`{}` is not a port of `{}`", name.text, kind))
        .label(symbol->span, "declared here")
        .hint("only ports can be seen from outside; declare it with `out`");
  }
  return std::nullopt;
}

void pass_arguments(Workspace& space, const Scope& scope, const ast::InstanceDecl& declaration, int instance,
                    std::optional<KeyChoice> key) {
  const Scope& inner = *space.instances[instance].scope;
  std::vector<int> inputs;
  for (const auto& [name, symbol] : inner.names) {
    if (symbol.is == Is::Value && space.model.values[symbol.index].role == Role::In) inputs.push_back(symbol.index);
  }
  std::ranges::sort(inputs);
  std::size_t position = 0;
  bool astray = false;
  for (const ast::Argument& argument : declaration.arguments) {
    std::optional<int> port;
    if (argument.name) {
      port = expect_port(space, inner, *argument.name);
    } else if (position < inputs.size()) {
      port = inputs[position++];
    } else {
      space.error(Code::BadArguments, argument.value->span,
                  fmt::format("`{}` has no `in` port left for this argument", declaration.kind.text));
    }
    if (port && space.model.values[*port].role != Role::In) {
      space.error(Code::BadEdge, argument.name->span, fmt::format("`{}` is an `out` port", argument.name->text));
      port.reset();
    }
    astray |= !port;
    if (port)
      feed(space, *port,
           {argument.value.get(), &scope, argument.value->span, key, key ? &*declaration.variable : nullptr});
  }
  for (const int input : inputs) {
    if (astray && space.plans[input].formulas.empty()) space.plans[input].type = Type{};
  }
}

void pass_arguments(Workspace& space, const Scope& scope, const ast::Include& include, int first) {
  std::map<std::string, int> takers;
  std::vector<std::string> names;
  for (int index = first; index < std::ssize(space.plans); ++index) {
    const Plan& plan = space.plans[index];
    const model::Value& value = space.model.values[index];
    if (plan.scope != &scope || plan.declaration == nullptr || !(value.stored() || value.role == Role::In)) continue;
    takers.emplace(names.emplace_back(value.name), index);
  }
  const auto refuse = [&](Span span, const std::string& message) -> Diagnostic& {
    for (const auto& [name, index] : takers) {  // It may have been meant for one that now looks open.
      if (space.plans[index].formulas.empty()) space.plans[index].type = Type{};
    }
    return space.error(Code::BadArguments, span, message)
        .hint(fmt::format("it is `include {}({})`", include.part.text, fmt::join(names, ", ")));
  };
  std::set<int> given;
  for (const auto& [name, value] : include.arguments) {
    const auto taker = name ? takers.find(name->text) : takers.end();
    if (!name) {
      refuse(value->span, "the arguments of an `include` need names, as in `name: value`");
    } else if (taker == takers.end()) {
      const auto message = fmt::format("`{}` has no field or port `{}`", include.part.text, name->text);
      Workspace::suggest(refuse(name->span, message), name->text, names);
    } else if (!given.insert(taker->second).second) {
      refuse(name->span, fmt::format("`{}` is given twice", name->text));
    } else {
      if (space.model.values[taker->second].stored()) space.plans[taker->second].formulas.clear();
      feed(space, taker->second, {.expr = value.get(), .scope = &scope, .span = value->span, .hidden = taker->second});
    }
  }
}

void connect(Workspace& space, const Scope& scope, const std::vector<const ast::Statement*>& statements, int first) {
  Wirer wirer(space, scope);
  bool broken = false;
  for (const ast::Statement* statement : statements) {
    if (const auto* edge = std::get_if<ast::Edge>(&statement->node)) wirer.follow(*edge, statement->span);
    broken |= std::holds_alternative<ast::Broken>(statement->node);
  }
  if (broken || wirer.astray()) return;
  for (int value = first; value < std::ssize(space.plans); ++value) report_open(space, scope, value);
}

}  // namespace oikos::checking
