// Names, and the paths that go on from them: `location.market.basket[stratum]`.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "lang/check/checker.h"
#include "lang/check/wiring.h"

namespace oikos::checking {

using Is = Symbol::Is;

const Type* Checker::type_of(int value) {
  static const Type unknown;
  const Plan& plan = space_.plans[value];
  if (plan.progress == Plan::Progress::Done) return &space_.model.values[value].type;
  if (plan.type && space_.model.values[value].stored()) return &*plan.type;
  if (plan.progress == Plan::Progress::Waiting)  // A cycle, which is looked at later.
    return plan.guess ? &*plan.guess : &unknown;
  session_.pending.push_back(value);
  ++session_.misses;
  return nullptr;
}

ExprPtr Checker::read(int value, ExprPtr row, Span span) {
  footprint_.add({value, span});
  const Type* type = type_of(value);
  if (type == nullptr) return invalid(span);
  const model::Value& source = space_.model.values[value];
  if (const int axis = space_.plans[value].axis; axis >= 0 && row != nullptr)
    return make({Op::Axis, *type, span, {row}, axis});
  Expr result{Op::Read, *type, span, {}, value};
  if (row != nullptr) result.operands = {row};
  if (const ExprPtr definition = source.definition; definition != nullptr && !source.stored()) {
    if (type->whole) result = *definition;  // A literal that flows into a port with no type stays one.
    result.span = span;
    if (type->is(Kind::Array)) result.height = definition->height + 1;  // An array is worked out where it is used.
  }
  return make(std::move(result));
}

ExprPtr Checker::self(Span span) {
  if (scope_.entity != model::world && scope_.kind == nullptr)
    return make({Op::Self, {Kind::Row, scope_.entity}, span});
  error(Code::Misplaced, span, "`self` has a meaning only in an entity's own values");
  return invalid(span);
}

bool Checker::reach_outside(const ast::Name& name) {
  if (scope_.kind == nullptr) {
    if (!footprint_.outside) footprint_.outside = name.span;
    return true;
  }
  error(Code::NotVisible, name.span,
        fmt::format("`{}` cannot be seen from inside `{}`", name.text, scope_.kind->name.text))
      .hint("a node sees only its ports and top-level constants: pass this in through an `in` port");
  return false;
}

std::vector<std::string> Checker::visible_names() const {
  std::vector<std::string> names = space_.global_names();
  if (names.empty()) return names;
  for (const Local& local : locals_) names.push_back(local.name);
  for (const auto& entry : scope_.names) names.push_back(entry.first);
  names.emplace_back("tick");
  return names;
}

void Checker::report_unknown(const ast::Name& name) {
  for (std::size_t keys = 0; keys < space_.key_numbers.size(); ++keys) {
    if (!space_.key_numbers[keys].contains(name.text)) continue;
    error(Code::UnknownName, name.span, fmt::format("unknown name `{}`", name.text))
        .hint(fmt::format("did you mean `{}.{}`?", space_.model.enums[keys].name, name.text));
    return;
  }
  if (space_.units.find(name.text) != nullptr || std::ranges::count(builtin_names(), name.text) > 0) {
    const bool unit = space_.units.find(name.text) != nullptr;
    error(Code::WrongKind, name.span, fmt::format("`{}` is a {}, not a value", name.text, unit ? "unit" : "function"))
        .hint(unit ? fmt::format("an amount is written `1 as {}`", name.text)
                   : fmt::format("call it: `{}(...)`", name.text));
    return;
  }
  space_.unknown(name, "name", visible_names());
}

ExprPtr Checker::path(const ast::Expr& expr) {
  std::vector<Access> accesses;
  const ast::Expr* head = &expr;
  while (true) {
    if (const auto* member = std::get_if<ast::Member>(&head->node)) {
      accesses.push_back({head->span, member});
      head = member->object.get();
    } else if (const auto* index = std::get_if<ast::Index>(&head->node)) {
      for (const ast::ExprPtr& key : index->indices | std::views::reverse)
        accesses.push_back({head->span, nullptr, key.get()});
      head = index->object.get();
    } else {
      break;
    }
  }
  std::ranges::reverse(accesses);
  const auto* name = std::get_if<ast::Identifier>(&head->node);
  return name != nullptr ? named({name->name, head->span}, accesses) : follow(expression(*head), accesses);
}

ExprPtr Checker::named(const ast::Name& name, Path rest) {
  for (const Local& local : locals_ | std::views::reverse) {
    if (local.name != name.text) continue;
    if (local.unsure && !local.value->failed()) {
      error(Code::UnsureName, name.span, fmt::format("`{}` may have no value when this step runs", name.text))
          .label(local.value->span, "this may never be reached, or may be undone")
          .hint(
              "an `always` or `failure` step can use parameters, and names from the opening `assert`s and plain "
              "`let`s, but no new row");
      return invalid(name.span);
    }
    Expr use = *local.value;
    use.span = name.span;
    return follow(make(std::move(use)), rest);
  }
  const Symbol* symbol = space_.find_global(name);
  if (const Symbol* own = &scope_ == &space_.top() ? nullptr : scope_.find(name.text)) {
    if (own->is == Is::Instance) return follow_instance(space_.instances[own->index], nullptr, name.span, rest);
    if (own->is != Is::Value) return invalid(name.span);
    if (own->index != hidden_ || symbol == nullptr) return follow(read(own->index, nullptr, name.span), rest);
  }
  const bool in_row = scope_.entity != model::world && scope_.kind == nullptr;
  if (symbol != nullptr) return global(name, *symbol, rest);
  if (name.text == "id" && in_row) return follow(make({Op::Id, {Kind::Int}, name.span, {self(name.span)}}), rest);
  if (name.text == "tick") return follow(make({Op::Tick, {Kind::Int}, name.span}), rest);
  report_unknown(name);
  return invalid(name.span);
}

ExprPtr Checker::global(const ast::Name& name, const Symbol& symbol, Path rest) {
  const Span span = name.span;
  const Path indices(rest.begin(), std::ranges::find(rest, nullptr, &Access::index));
  const bool indexed = !indices.empty();
  switch (symbol.is) {
    case Is::Value:
      if (space_.model.values[symbol.index].role != Role::Const && !reach_outside(name)) break;
      return follow(read(symbol.index, nullptr, span), rest);
    case Is::Instance:
      if (!reach_outside(name)) break;
      return follow_instance(space_.instances[symbol.index], nullptr, span, rest);
    case Is::Entity:
      if (!reach_outside(name)) break;
      footprint_.add({space_.model.entities[symbol.index].rows, span});
      if (indexed) return follow(find_row(symbol.index, indices), rest.subspan(indices.size()));
      return follow(make({Op::Rows, array_of({Kind::Row, symbol.index}), span}), rest);
    case Is::Enum: {
      const Type type{Kind::Enum, symbol.index};
      if (rest.empty()) return make({Op::Keys, array_of(type), span});
      if (!indexed) return follow(key(symbol.index, rest[0]), rest.subspan(1));
      const ExprPtr number = coerce(expression(*rest[0].index), {Kind::Int});
      return follow(make({Op::Nth, optional_of(type), rest[0].span, {number}}), rest.subspan(1));
    }
    case Is::Broken:
      break;
    default:
      error(Code::WrongKind, span, fmt::format("`{}` is {}, not a value", name.text, describe(symbol.is)))
          .hint(symbol.is == Is::NodeKind ? fmt::format("make an instance with `node name = {}(...)`", name.text)
                : symbol.is == Is::Part   ? fmt::format("put it into an entity with `include {}`", name.text)
                                          : fmt::format("call it: `{}(...)`", name.text));
  }
  return invalid(span);
}

ExprPtr Checker::key(int keys, const Access& access) {
  if (access.index != nullptr) return coerce(expression(*access.index), {Kind::Enum, keys});
  const auto number = space_.expect_key(keys, access.member->name);
  return number ? key_literal({keys, *number}, access.span) : invalid(access.span);
}

ExprPtr Checker::follow(ExprPtr object, Path rest) {
  object = narrow(object);
  if (rest.empty()) return object;
  const Access& access = rest[0];
  const Type& type = object->type;
  if (type.is(Kind::Optional)) {
    const bool asks = access.member != nullptr && access.member->optional;
    return asks ? follow_optional(object, rest) : follow(required(object), rest);
  }
  if (type.is(Kind::Array) && (access.member != nullptr || type.element().is(Kind::Bundle))) {
    return each(object, "", rest.back().span, [&](ExprPtr item) { return follow(item, rest); });
  }
  if (access.member != nullptr && access.member->method)
    return follow(cell_method(object, *access.member->method, access.span), rest.subspan(1));
  if (type.is(Kind::Bundle)) {
    return follow(make({Op::Key, type.element(), access.span, {object, key(type.index, access)}}), rest.subspan(1));
  }
  if (access.member == nullptr) {
    expression(*access.index);
    return mismatch(object, "a bundle");
  }
  if (type.is(Kind::Row)) return follow_row(object, rest);
  if (type.is(Kind::Record)) return follow(field(object, access), rest.subspan(1));
  if (!object->failed()) {
    const ast::Name& name = access.member->name;
    error(Code::UnknownMember, name.span, fmt::format("{} has no field `{}`", space_.spell(type), name.text));
  }
  return invalid(access.span);
}

// When the optional is none, all the rest of the path is skipped.
ExprPtr Checker::follow_optional(ExprPtr object, Path rest) {
  const Span span = rest.back().span;
  return let(object, "", span, [&](ExprPtr value) {
    const ExprPtr result = follow(unwrap(value, Op::Unwrap), rest);
    if (result->type.is(Kind::Array)) return make({Op::Where, result->type, span, {present(value, span), result}});
    return choose(present(value, span), result, make({Op::Zero, {Kind::None}, span}), span);
  });
}

ExprPtr Checker::follow_row(ExprPtr row, Path rest) {
  const ast::Name& name = rest[0].member->name;
  const Scope& fields = *space_.entity_scopes[row->type.index];
  const Span span = rest[0].span;
  if (const Symbol* symbol = fields.find(name.text)) {
    if (symbol->is == Is::Value) return follow(read(symbol->index, row, span), rest.subspan(1));
    if (symbol->is == Is::Instance) return follow_instance(space_.instances[symbol->index], row, span, rest.subspan(1));
    return invalid(span);
  }
  if (name.text == "id") return follow(make({Op::Id, {Kind::Int}, span, {row}}), rest.subspan(1));

  const auto message = fmt::format("{} has no field `{}`", space_.spell(row->type), name.text);
  Workspace::suggest(error(Code::UnknownMember, name.span, message), name.text, fields.all_names());
  return invalid(span);
}

ExprPtr Checker::follow_instance(const Instance& instance, ExprPtr row, Span span, Path rest) {
  if (rest.empty() || (instance.keys < 0 && rest[0].member == nullptr)) {
    error(Code::WrongKind, span, "this is an instance, not a value").hint("read one of its ports, as in `name.port`");
    return invalid(span);
  }
  if (instance.keys < 0) {
    const auto port = expect_port(space_, *instance.scope, rest[0].member->name);
    return port ? follow(read(*port, row, rest[0].span), rest.subspan(1)) : invalid(span);
  }

  // `works.output` is a bundle. A literal key reads one member alone, so that members can feed each other.
  const Scope& first = *space_.instances[instance.members[0]].scope;
  ExprPtr chosen = nullptr;
  if (const ast::Member* member = rest[0].member;
      member == nullptr ||
      (first.find(member->name.text) == nullptr && space_.key_numbers[instance.keys].contains(member->name.text))) {
    chosen = key(instance.keys, rest[0]);
    span = rest[0].span;
    rest = rest.subspan(1);
  }
  const Path port = rest.first(std::min<std::size_t>(rest.size(), 1));
  const auto of_member = [&](std::int64_t member) {
    return follow_instance(space_.instances[instance.members[member]], row, span, port);
  };
  if (port.empty()) return of_member(0);
  if (chosen != nullptr && chosen->op == Op::Literal) return follow(of_member(chosen->integer), rest.subspan(1));
  std::vector<ExprPtr> ports;
  ports.reserve(instance.members.size());
  for (int member = 0; member < std::ssize(instance.members); ++member) ports.push_back(of_member(member));
  const Type type = agree(ports, port[0].span);
  if (type.is(Kind::Array)) return mismatch(ports[0], "a port that is not an array");
  for (ExprPtr& value : ports) value = convert(value, type);
  const ExprPtr all = make({Op::Bundle, bundle_of(instance.keys, type), port[0].span, ports});
  return follow(chosen != nullptr ? make({Op::Key, type, port[0].span, {all, chosen}}) : all, rest.subspan(1));
}

ExprPtr Checker::field(ExprPtr record, const Access& access) {
  const ast::Name& name = access.member->name;
  std::vector<std::string> names;
  for (const model::Field& field : space_.model.records[record->type.index].fields) {
    if (field.name == name.text)
      return make({Op::Field, field.type, access.span, {record}, static_cast<int>(names.size())});
    names.push_back(field.name);
  }
  const auto message = fmt::format("{} has no field `{}`", space_.spell(record->type), name.text);
  Workspace::suggest(error(Code::UnknownMember, name.span, message), name.text, std::move(names));
  return invalid(access.span);
}

}  // namespace oikos::checking
