#include "lang/check/value_data.h"

#include "lang/check/declare_types.h"
#include "runtime/sim/data/model_data.h"

namespace oikos::checking {
namespace {

std::optional<rt::Kind> cell_kind(const Type& type) {
  static const std::map<Kind, rt::Kind> kinds{{Kind::Real, rt::Kind::Real},
                                              {Kind::Int, rt::Kind::Int},
                                              {Kind::Bool, rt::Kind::Bool},
                                              {Kind::Text, rt::Kind::Text},
                                              {Kind::Enum, rt::Kind::Enum}};
  const auto found = kinds.find((type.is(Kind::Optional) ? type.element() : type).kind);
  return found == kinds.end() ? std::nullopt : std::optional(found->second);
}

void list_columns(const model::Model& model, const Type& type, sim::WantedColumn column,
                  std::vector<sim::WantedColumn>& columns) {
  if (!type.is(Kind::Bundle)) return columns.push_back(std::move(column));
  const std::string header = column.header;
  for (const std::string& key : model.enums[type.index].keys) {
    column.header = header + "." + key;
    list_columns(model, type.element(), column, columns);
  }
}

struct Assembler {
  Workspace& space;
  Checker& checker;
  Span span;
  std::vector<std::vector<std::optional<sim::Datum>>> cells{};

  ExprPtr key_of(ExprPtr bundle, int key) {
    if (bundle == nullptr || bundle->failed()) return bundle;
    return checker.make(
        {Op::Key, bundle->type.element(), span, {bundle, checker.key_literal({bundle->type.index, key}, span)}});
  }

  ExprPtr cell(const Type& type, const sim::Datum& datum) {
    Expr literal{Op::Literal, type.core(), span};
    if (const auto* real = std::get_if<double>(&datum)) literal.real = *real;
    if (const auto* integer = std::get_if<std::int64_t>(&datum))
      literal.real = static_cast<double>(literal.integer = *integer);
    if (const auto* text = std::get_if<std::string>(&datum)) literal.integer = space.intern(*text);
    return checker.convert(checker.make(std::move(literal)), type);
  }

  /// The outermost bundle runs down the rows of the file, and any within it across the columns.
  ExprPtr value(const Type& type, ExprPtr start, std::optional<int> row, std::size_t column) {
    if (!type.is(Kind::Bundle)) {
      const auto& datum = cells[column][*row];
      return datum ? cell(type, *datum) : start != nullptr ? start : checker.make({Op::Zero, type, span});
    }
    const int count = space.model.key_count(type);
    std::vector<ExprPtr> values;
    values.reserve(count);
    for (int key = 0; key < count; ++key) {
      values.push_back(value(type.element(), key_of(start, key), row.value_or(key), row ? column * count + key : 0));
    }
    return checker.make({Op::Bundle, type, span, values});
  }
};

}  // namespace

ExprPtr read_value_data(Workspace& space, Checker& checker, const ast::ValueDecl& declaration, const Type& type,
                        ExprPtr start) {
  const Span span = declaration.name.span;
  const auto kind = cell_kind(type.leaf());
  if (!type.is(Kind::Bundle) || !kind) {
    if (!type.is(Kind::Error)) {
      checker.error(Code::TypeMismatch, span, "a value that is read from a file must be a bundle of plain values")
          .hint("as in `param weight: ton[Good] from \"goods.csv\"`");
    }
    return checker.make({.span = span});
  }
  sim::WantedColumn column{declaration.column.value_or(declaration.name).text, *kind};
  column.required = start == nullptr && !type.leaf().is(Kind::Optional);
  if (*kind == rt::Kind::Enum) column.enum_keys = space.model.enums[type.core().index].keys;
  std::vector<sim::WantedColumn> columns;
  list_columns(space.model, type.element(), column, columns);

  Assembler assembler{space, checker, span};
  const bool read = read_data(space, *declaration.file, [&](const std::string& path) {
    assembler.cells = sim::read_bundle(path, space.model.enums[type.index].keys, columns);
  });
  return read ? assembler.value(type, start, std::nullopt, 0) : checker.make({.span = span});
}

}  // namespace oikos::checking
