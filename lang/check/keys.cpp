#include "lang/check/keys.h"

#include <fmt/format.h>

#include <algorithm>

namespace oikos::checking {
namespace {

std::optional<int> expect_field(Workspace& space, const Scope& entity, const ast::Name& name) {
  const Symbol* symbol = entity.find(name.text);
  if (symbol == nullptr) {
    space.unknown(name, "field", entity.all_names());
    return std::nullopt;
  }
  if (symbol->is == Symbol::Is::Value) {
    const Role role = space.model.values[symbol->index].role;
    if (role == Role::Const || role == Role::Link || role == Role::Key) return symbol->index;
  }
  if (symbol->is != Symbol::Is::Broken) {
    space
        .error(Code::BadKey, name.span,
               fmt::format("`{}` is not a `const` or a `link`, so it cannot be in a key", name.text))
        .label(symbol->span, "declared here");
  }
  return std::nullopt;
}

}  // namespace

void declare_key(Workspace& space, const Scope& entity, const std::vector<ast::Name>& fields) {
  if (space.model.entities[entity.entity].grid) {
    space.error(Code::BadKey, fields[0].span, "a grid's cells are found by `x` and `y`, so it takes no key");
    return;
  }
  const auto [places, fresh] = space.key_places.try_emplace(entity.entity);
  if (!fresh) {
    Diagnostic& diagnostic = space.error(Code::Duplicate, fields[0].span, "an entity has only one key");
    if (!places->second.empty()) diagnostic.label(places->second[0], "this is its key");
    diagnostic.hint("a key of several fields is written `key (seller, buyer)`, and each is a `const` or a `link`");
    return;
  }
  for (const ast::Name& name : fields) {
    const auto field = expect_field(space, entity, name);
    if (field && space.model.in_key(*field)) {
      space.error(Code::BadKey, name.span, fmt::format("`{}` is in the key twice", name.text));
    } else if (field) {
      space.model.entities[entity.entity].key.push_back(*field);
      places->second.push_back(name.span);
    }
  }
}

void check_keys(Workspace& space) {
  for (const auto& [entity, places] : space.key_places) {
    space.current_entity = entity;
    for (std::size_t at = 0; at < places.size(); ++at) {
      const model::Value& field = space.model.values[space.model.entities[entity].key[at]];
      const Type& type = field.type;
      if (type.is(Kind::Text) || type.is(Kind::Int) || type.is(Kind::Enum) || type.is(Kind::Error)) continue;
      if (field.role == Role::Key) {
        space.error(Code::TypeMismatch, field.span, "a key must be a `text`, an `int` or a key of an enum");
      } else if (!type.is(Kind::Bool) && !type.is(Kind::Row)) {
        space
            .error(Code::BadKey, places[at],
                   fmt::format("`{}` is {}, so it cannot be in a key", field.name, space.spell(type)))
            .label(field.span, "declared here")
            .hint("a key holds texts, ints, bools, keys of enums, and links that are never none");
      }
    }
  }
}

void explain_fixed_key(const Workspace& space, int field, Diagnostic& diagnostic) {
  const int entity = space.model.values[field].entity;
  const std::vector<int>& key = space.model.entities[entity].key;
  diagnostic.label(space.key_places.at(entity)[std::ranges::find(key, field) - key.begin()], "it is in this key")
      .hint("a row keeps its key: `remove` the row, and `spawn` another");
}

}  // namespace oikos::checking
