#include "lang/check/declare_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "lang/check/declare_guards.h"
#include "lang/check/declare_types.h"
#include "lang/check/keys.h"
#include "lang/check/wiring.h"
#include "lang/model/overloaded.h"
#include "lang/syntax/print.h"

namespace oikos::checking {
namespace {

using Is = Symbol::Is;
using Statements = std::vector<const ast::Statement*>;

class Declarer {
 public:
  explicit Declarer(Workspace& space) : space_(space) {}

  void body(Scope& scope, const ast::Body& statements) {
    const int first = static_cast<int>(space_.plans.size());
    const int outer_entity = std::exchange(space_.current_entity, scope.entity);
    Statements all;
    declare_all(scope, statements, all);
    if (is_entity(scope)) declare_keys(scope, all);
    if (!space_.over_limit) connect(space_, scope, all, first);
    space_.current_entity = outer_entity;
  }

  /// The state of an instance follows its key's `was`.
  void rename_instances() {
    for (const auto& [entity, now, before] : renames_) {
      for (model::Value& value : space_.model.values) {
        if (value.entity != entity || !value.stored() || !value.name.starts_with(now)) continue;
        value.was = before + value.was.value_or(value.name).substr(now.size());
      }
    }
  }

  void resolve_manys() {
    for (const auto& [value, many] : manys_) resolve_many(value, *many);
  }

 private:
  bool is_top(const Scope& scope) { return &scope == &space_.top(); }

  bool is_entity(const Scope& scope) { return scope.kind == nullptr && !is_top(scope); }

  /// A part that the world includes is still not the top level of a file.
  bool is_outermost(const Scope& scope) { return is_top(scope) && including_.empty(); }

  /// Adds the statements to `all`, with those of each part in the place of its `include`.
  void declare_all(Scope& scope, const ast::Body& statements, Statements& all) {
    for (const ast::Statement& statement : statements) {
      if (space_.over_limit) return;
      all.push_back(&statement);
      std::visit(Overloaded{[&](const ast::Include& node) { include(scope, node, all); },
                            [&](const auto& node) { declare(scope, node, statement.span); }},
                 statement.node);
    }
  }

  void declare_keys(const Scope& entity, const Statements& statements) {
    for (const ast::Statement* statement : statements) {
      if (const auto* key = std::get_if<ast::KeyDecl>(&statement->node)) declare_key(space_, entity, key->fields);
      const auto* value = std::get_if<ast::ValueDecl>(&statement->node);
      if (value != nullptr && value->role == ast::Role::Key) declare_key(space_, entity, {value->name});
    }
  }

  bool can_include(const Scope& scope, const ast::Name& name, int part) {
    const auto [earlier, fresh] = included_.try_emplace({&scope, part}, name.span);
    if (scope.kind != nullptr) {
      space_.error(Code::Misplaced, name.span, "`include` belongs in an entity, in a part or at the top level");
    } else if (std::ranges::any_of(including_, [&](const auto* open) { return open->part.span == earlier->second; })) {
      space_.error(Code::Recursion, name.span, fmt::format("`{}` would include itself", name.text));
    } else if (!fresh) {
      space_.error(Code::Duplicate, name.span, fmt::format("`{}` is included twice", name.text))
          .label(earlier->second, "first included here")
          .hint("its names become the entity's own; for several copies, make instances of a `graph`");
    } else if (std::ssize(including_) == max_instance_depth) {
      space_.error(Code::Limit, name.span, fmt::format("parts are nested more than {} deep", max_instance_depth));
      space_.over_limit = true;
    } else {
      return true;
    }
    return false;
  }

  void include(Scope& scope, const ast::Include& include, Statements& all) {
    const auto part = space_.expect_global(include.part, Is::Part);
    scope.incomplete |= !part;
    if (!part || !can_include(scope, include.part, *part)) return;
    const ast::Statement& declaration = *space_.parts[*part];
    const int first = static_cast<int>(space_.plans.size());
    space_.inclusions.push_back({scope.entity, &include, declaration.span});
    including_.push_back(&include);
    declare_all(scope, std::get<ast::PartDecl>(declaration.node).body, all);
    including_.pop_back();
    pass_arguments(space_, scope, include, first);
  }

  /// Units, enums, records, functions, curves, kinds of node, parts and exchanges: the first pass has taken those at
  /// the top level.
  template <class Declaration>
  void declare(Scope& scope, const Declaration& declaration, Span span) {
    if (is_outermost(scope)) return;
    space_.error(Code::Misplaced, span, "this declaration belongs at the top level of a file");
    if constexpr (requires { declaration.name.span; }) space_.declare(scope, declaration.name, Is::Broken, 0);
  }

  void declare(Scope& /*scope*/, const ast::Edge& /*edge*/, Span /*span*/) {}

  void declare(Scope& scope, const ast::KeyDecl& /*key*/, Span span) {
    if (!is_entity(scope)) space_.error(Code::Misplaced, span, "a `key` belongs in an entity");
  }

  void declare(Scope& scope, const ast::Broken& broken, Span /*span*/) {
    if (broken.name) space_.declare(scope, *broken.name, Is::Broken, 0);
  }

  void declare(Scope& scope, const ast::Rule& rule, Span span) {
    if (scope.kind != nullptr) {
      space_.error(Code::Misplaced, span, "a rule belongs in an entity or at the top level");
      return;
    }
    // Its draws follow from its name, which must not depend on the rules around it.
    const ast::Choice& first = rule.choices[0];
    std::string name = fmt::format("when {} attempt {}", first.condition ? ast::print(*first.condition) : "true",
                                   first.call.callee.text);
    for (const ast::Argument& argument : first.call.arguments) name += " " + ast::print(*argument.value);
    name += fmt::format(" {}", rules_[{scope.entity, name}]++);
    space_.plans[space_.add_value(scope, name, span, Role::Rule)].rule = &rule;
  }

  void declare(Scope& scope, const ast::ScenarioDecl& scenario, Span span) {
    if (!is_outermost(scope)) return declare(scope, ast::Use{}, span);
    space_.declare(space_.scenario_names, scenario.name, Is::Value, 0);
    space_.scenarios.push_back(&scenario);
  }

  void declare(Scope& scope, const ast::Guard& guard, Span span) { declare_guard(space_, scope, guard, span); }

  void declare(Scope& scope, const ast::TestDecl& test, Span span) {
    if (!is_outermost(scope)) return declare(scope, ast::Use{}, span);
    space_.tests.push_back(&test);
  }

  void declare(Scope& scope, const ast::EntityDecl& entity, Span span) {
    if (!is_outermost(scope)) return declare<ast::EntityDecl>(scope, entity, span);
    const int index = ++entities_;
    const int rows = space_.add_value(scope, entity.name.text + ".rows", entity.name.span, Role::Rows);
    space_.model.entities[index].rows = rows;
    space_.model.values[rows].target = index;
    space_.plans[rows].entity = &entity;
    if (entity.rows) space_.plans[rows].formulas.push_back({entity.rows.get(), &scope, entity.rows->span});
    if (entity.grid) declare_grid(index, entity);
    for (const ast::ForClause& loop : entity.loops) declare_listed(*space_.entity_scopes[index], loop.variable);
    body(*space_.entity_scopes[index], entity.body);
  }

  /// Its sides are consts, so that a save holds them beside its rows.
  void declare_grid(int index, const ast::EntityDecl& entity) {
    Scope& cell = *space_.entity_scopes[index];
    const auto side = [&](const std::string& name, const ast::Expr& length, const std::string& axis) {
      const int value = space_.add_value(space_.top(), entity.name.text + name, length.span, Role::Const);
      space_.plans[value].entity = &entity;
      space_.plans[value].formulas.push_back({&length, &space_.top(), length.span});
      if (entity.was) space_.model.values[value].was = entity.was->text + name;
      space_.model.values[space_.model.entities[index].rows].reads.push_back({value, length.span});

      const int coordinate = space_.add_value(cell, axis, length.span, Role::Out);
      space_.plans[coordinate].axis = axis == "x" ? 0 : 1;
      space_.declare(cell, {axis, length.span}, Is::Value, coordinate);
      return value;
    };
    space_.model.entities[index].grid = {side(".width", *entity.grid->width, "x"),
                                         side(".height", *entity.grid->height, "y"), entity.grid->wrap};
  }

  /// It counts as a link until its type is known.
  void declare_listed(Scope& entity, const ast::Name& name) {
    std::vector<int>& listed = space_.model.entities[entity.entity].listed;
    const int index = space_.add_value(entity, name.text, name.span, Role::Link);
    space_.declare(entity, name, Is::Value, index);
    space_.plans[index].listed = static_cast<int>(listed.size());
    listed.push_back(index);
  }

  /// A field with a name from `rows for` is the value that was made for that name.
  int add_or_redeclare(Scope& scope, const ast::ValueDecl& declaration, Role role) {
    const ast::Name& name = declaration.name;
    const Symbol* symbol = scope.find(name.text);
    const Plan* earlier = symbol != nullptr && symbol->is == Is::Value ? &space_.plans[symbol->index] : nullptr;
    if (earlier == nullptr || earlier->listed < 0 || earlier->declaration != nullptr || role > Role::Key) {
      const int index = space_.add_value(scope, name.text, name.span, role);
      space_.declare(scope, name, Is::Value, index);
      return index;
    }
    if (declaration.value) {
      space_
          .error(Code::Misplaced, declaration.value->span,
                 fmt::format("`{}` takes its value from `rows for`", name.text))
          .label(symbol->span, "here");
    }
    space_.model.values[symbol->index].role = role;
    space_.model.values[symbol->index].span = name.span;
    return symbol->index;
  }

  /// The role of a declaration that may stand in `scope`.
  std::optional<Role> role_in(const Scope& scope, const ast::ValueDecl& value, Span span) {
    const auto only = [&](bool allowed, Role role, const char* message) {
      if (!allowed) space_.error(Code::Misplaced, span, message);
      return allowed ? std::optional(role) : std::nullopt;
    };
    switch (value.role) {
      case ast::Role::Let:
        return Role::Let;
      case ast::Role::Out:
        return scope.kind != nullptr ? Role::Port : Role::Out;
      case ast::Role::In:
        return only(scope.kind != nullptr || !including_.empty(), Role::In,
                    "an `in` port belongs in a `node`, a `graph` or a `part`");
      case ast::Role::Param:
        return only(is_top(scope), Role::Param, "a `param` belongs at the top level of a file");
      case ast::Role::Link:
        return only(scope.kind == nullptr, Role::Link, "a `link` belongs in an entity or at the top level");
      case ast::Role::Key:
        return only(is_entity(scope), Role::Key, "a `key` belongs in an entity");
      default:
        if (scope.kind != nullptr && !scope.kind->is_graph) report_memory(space_, scope, span);
        return value.role == ast::Role::Const ? Role::Const : Role::State;
    }
  }

  void check_clauses(const Scope& scope, const ast::ValueDecl& declaration, const model::Value& value) {
    if (declaration.column && (scope.entity == model::world || !value.stored()) && !declaration.file) {
      space_.error(Code::Misplaced, declaration.column->span, "`column` belongs on a field that is read from a file");
    }
    if (declaration.file && (!is_top(scope) || !value.stored() || value.role == Role::Link)) {
      space_.error(Code::Misplaced, declaration.file->span,
                   "`from` belongs on a top-level `param`, `const` or `state`");
    }
    if (declaration.was && !value.stored()) {
      space_.error(Code::Misplaced, declaration.was->span, "`was` belongs on something that is saved");
    }
    if ((declaration.cascade || declaration.acyclic) && value.role != Role::Link) {
      space_.error(Code::Misplaced, value.span,
                   fmt::format("`{}` belongs on a `link`", declaration.cascade ? "cascade" : "acyclic"));
    } else if (declaration.cascade && space_.model.entities[scope.entity].grid) {
      space_.error(Code::BadLink, value.span, "a grid keeps all its cells, so a link from one cannot `cascade`")
          .hint("make it optional, and it becomes `none` when its target is removed");
    }
  }

  void declare(Scope& scope, const ast::ValueDecl& declaration, Span span) {
    const auto role = role_in(scope, declaration, span);
    if (!role) return space_.declare(scope, declaration.name, Is::Broken, 0);
    const int index = add_or_redeclare(scope, declaration, *role);
    Plan& plan = space_.plans[index];
    plan.declaration = &declaration;
    if (scope.kind == nullptr && !including_.empty()) plan.include = including_.back();
    if (declaration.type) {
      const auto* array = std::get_if<ast::ArrayType>(&declaration.type->node);
      const bool open = *role == Role::In && array != nullptr && !array->element;
      plan.type = open ? array_of({Kind::None}) : resolve_type(space_, *declaration.type);
    }
    if (declaration.value && *role != Role::In) plan.formulas.push_back({declaration.value.get(), &scope, span});
    if (declaration.column) space_.model.values[index].header = declaration.column->text;
    if (declaration.was) space_.model.values[index].was = scope.path + declaration.was->text;
    space_.model.values[index].cascade = declaration.cascade;
    space_.model.values[index].acyclic = declaration.acyclic;
    check_clauses(scope, declaration, space_.model.values[index]);
  }

  void declare(Scope& scope, const ast::ManyDecl& many, Span span) {
    if (!is_entity(scope)) {
      space_.error(Code::Misplaced, span, "`many` belongs in an entity");
      return space_.declare(scope, many.name, Is::Broken, 0);
    }
    const int index = space_.add_value(scope, many.name.text, many.name.span, Role::Many);
    space_.declare(scope, many.name, Is::Value, index);
    manys_.emplace_back(index, &many);
  }

  void resolve_many(int value, const ast::ManyDecl& many) {
    space_.current_entity = space_.model.values[value].entity;
    const auto entity = space_.expect_global(many.entity, Is::Entity);
    if (!entity) return;
    const Scope& fields = *space_.entity_scopes[*entity];
    const Symbol* link = fields.find(many.link.text);
    if (link == nullptr) {
      const auto message = fmt::format("`{}` has no link `{}`", many.entity.text, many.link.text);
      Workspace::suggest(space_.error(Code::UnknownMember, many.link.span, message), many.link.text,
                         fields.all_names());
    } else if (link->is == Is::Value && space_.model.values[link->index].role == Role::Link) {
      space_.model.values[value].target = link->index;
    } else if (link->is != Is::Broken) {
      space_.error(Code::BadLink, many.link.span, fmt::format("`{}` is not a link", many.link.text))
          .label(link->span, "declared here");
    }
  }

  bool can_nest(const Scope& scope, const ast::NodeDecl& kind, const ast::Name& name) {
    int depth = 0;
    for (const Scope* outer = &scope; outer != nullptr; outer = outer->outer, ++depth) {
      if (outer->kind != &kind) continue;
      space_.error(Code::Recursion, name.span, fmt::format("`{}` would contain itself", name.text));
      return false;
    }
    if (depth <= max_instance_depth) return true;
    space_.error(Code::Limit, name.span, fmt::format("instances are nested more than {} deep", max_instance_depth));
    space_.over_limit = true;
    return false;
  }

  int instantiate(const Scope& outer, const ast::NodeDecl& kind, const std::string& name, Span span) {
    Scope& scope = space_.scopes.emplace_back(Scope{outer.entity, outer.path + name + ".", &outer, &kind, span});
    scope.phantom = outer.phantom;
    if (space_.scopes.size() == max_values) {
      space_.error(Code::Limit, span, fmt::format("the model has more than {} instances", max_values));
      space_.over_limit = true;
    }
    body(scope, kind.body);
    space_.instances.push_back({&scope});
    return static_cast<int>(space_.instances.size()) - 1;
  }

  void declare(Scope& scope, const ast::InstanceDecl& instance, Span span) {
    const auto found = space_.expect_global(instance.kind, Is::NodeKind);
    const auto keys = instance.keys ? space_.expect_global(*instance.keys, Is::Enum) : -1;
    if (!found || !keys || !can_nest(scope, *space_.node_kinds[*found], instance.kind)) {
      return space_.declare(scope, instance.name, Is::Broken, 0);
    }
    const ast::NodeDecl& kind = *space_.node_kinds[*found];
    if (kind.is_graph && scope.kind != nullptr && !scope.kind->is_graph) report_memory(space_, scope, span);

    int index = 0;
    if (*keys < 0) {
      index = instantiate(scope, kind, instance.name.text, instance.name.span);
      pass_arguments(space_, scope, instance, index, std::nullopt);
    } else {
      Instance family{nullptr, *keys};
      for (const std::string& key : space_.model.enums[*keys].keys) {
        const KeyChoice choice{*keys, static_cast<int>(family.members.size())};
        family.members.push_back(instantiate(scope, kind, instance.name.text + "." + key, instance.name.span));
        pass_arguments(space_, scope, instance, family.members.back(), choice);
        const std::string& was = space_.model.enums[*keys].was[family.members.size() - 1];
        const std::string path = scope.path + instance.name.text + ".";
        if (!was.empty()) renames_.emplace_back(scope.entity, path + key + ".", path + was + ".");
      }
      index = static_cast<int>(space_.instances.size());
      space_.instances.push_back(std::move(family));
    }
    space_.declare(scope, instance.name, Is::Instance, index);
  }

  Workspace& space_;
  int entities_ = 0;
  std::vector<const ast::Include*> including_;  ///< Innermost last.
  std::map<std::pair<const Scope*, int>, Span> included_;
  std::vector<std::tuple<int, std::string, std::string>> renames_;  ///< Of paths, innermost first.
  std::map<std::pair<int, std::string>, int> rules_;
  std::vector<std::pair<int, const ast::ManyDecl*>> manys_;
};

}  // namespace

void declare_values(Workspace& space, const ast::Body& statements) {
  Declarer declarer(space);
  declarer.body(space.top(), statements);
  declarer.resolve_manys();
  declarer.rename_instances();
}

void declare_phantoms(Workspace& space) {
  for (const ast::NodeDecl* kind : space.node_kinds) {
    if (space.is_standard(kind->name)) continue;
    Scope& scope = space.scopes.emplace_back(Scope{.path = kind->name.text + ".", .kind = kind, .phantom = true});
    Declarer(space).body(scope, kind->body);
  }
}

}  // namespace oikos::checking
