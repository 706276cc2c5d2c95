// Finding a row, as in `Route[a, b]`, and listing those that `rows for` makes.
#include <fmt/format.h>

#include <algorithm>

#include "lang/check/checker.h"

namespace oikos::checking {

ExprPtr Checker::find_row(int entity, Path indices) {
  std::vector<ExprPtr> given;
  given.reserve(indices.size());
  for (const Access& access : indices) given.push_back(expression(*access.index));
  return find_by(entity, given, indices.back().span);
}

ExprPtr Checker::find_by(int entity, const std::vector<ExprPtr>& given, Span span) {
  const model::Entity& table = space_.model.entities[entity];
  const Type row = optional_of({Kind::Row, entity});
  const Type* only = table.key.size() == 1 ? type_of(table.key[0]) : nullptr;
  if ((table.key.size() == 1 && only == nullptr) || given[0]->failed()) return invalid(span);
  if (given.size() == 1 && given[0]->type.core().is_number() && (only == nullptr || !only->is(Kind::Int))) {
    return make({Op::Nth, row, span, {coerce(required(given[0]), {Kind::Int})}});
  }
  if (table.grid) return find_cell(entity, given, span);
  if (table.key.empty()) {
    error(Code::TypeMismatch, given[0]->span, fmt::format("`{}` has no key", table.name))
        .hint(fmt::format("declare one, such as `{}`, or find the row by its id",
                          given.size() == 1 ? "key name: text" : "key (seller, buyer)"));
    return invalid(span);
  }
  if (given.size() != table.key.size()) {
    std::vector<std::string> names(table.key.size());
    std::ranges::transform(table.key, names.begin(), [&](int field) { return space_.model.values[field].name; });
    error(Code::BadArguments, span, fmt::format("this needs one value for each field of the key of `{}`", table.name))
        .hint(fmt::format("it is `{}[{}]`", table.name, fmt::join(names, ", ")));
    return invalid(span);
  }
  std::vector<ExprPtr> fields;
  fields.reserve(given.size());
  for (const int field : table.key) fields.push_back(key_field(field, given[fields.size()], span));
  return make({Op::Find, row, span, fields});
}

// A link may be given as its target's own key or id, or as an optional: no row has none there.
ExprPtr Checker::key_field(int field, ExprPtr given, Span span) {
  footprint_.add({field, span});
  const Type* type = type_of(field);
  if (type == nullptr || given->failed()) return invalid(span);
  if (!type->is(Kind::Row)) return coerce(required(given), *type);
  if (!given->type.core().is(Kind::Row)) given = find_by(type->index, {given}, given->span);
  return coerce(given, given->type.is(Kind::Optional) ? optional_of(*type) : *type);
}

ExprPtr Checker::row_source(const ast::ForClause& clause) {
  const ExprPtr source = iterable(clause);
  const Type number{Kind::Int};
  if (source->failed()) return source;
  if (source->type.element().whole) return convert(source, array_of(number));
  if (source->op != Op::Keys) return source;

  // An enum's keys are otherwise written out one by one, which for pairs of goods would be far too much code.
  const Span span = source->span;
  const Type key = source->type.element();
  const ExprPtr last = literal(number, space_.model.key_count(key) - 1, span);
  return each(make({Op::Range, array_of(number), span, {literal(number, 0, span), last}}), "", span,
              [&](ExprPtr item) { return unwrap(make({Op::Nth, optional_of(key), span, {item}}), Op::Unwrap); });
}

ExprPtr Checker::list_rows(int entity, std::span<const ast::ForClause> clauses, Span span) {
  const auto one_row = [&] {
    model::Record record{"a row of " + space_.model.entities[entity].name};
    std::vector<ExprPtr> values;
    for (const int field : space_.model.entities[entity].listed) {
      const ast::Name& name = clauses[values.size()].variable;
      const ExprPtr value = named(name, {});
      Type core = value->type.core();
      core.bare = false;
      const Type type = space_.plans[field].type.value_or(value->type.with_core(core));
      values.push_back(coerce(value, type));
      record.fields.push_back({name.text, type});
      record.size += space_.model.size(type);
    }
    space_.model.records.push_back(std::move(record));
    return make({Op::Record, {Kind::Record, static_cast<int>(space_.model.records.size()) - 1}, span, values});
  };
  return generate(clauses, span, one_row, &Checker::row_source);
}

}  // namespace oikos::checking
