#include "runtime/sim/data/values.h"

#include <utility>

#include "runtime/sim/data/scalar.h"
#include "runtime/sim/data/text.h"

namespace oikos::sim::csv {
namespace {

std::string number_hint(const Field& field) {
  const std::string hint = "write it like `-1234.5`, with no unit, currency or brackets";
  return field.required ? hint : hint + ", or leave the cell blank";
}

/// Spells both readings of a cell such as `1,200` so that neither is in doubt.
std::string ambiguity_hint(std::string_view cell) {
  const std::size_t mark = cell.find_first_of(".,");
  const std::string whole = std::string(cell).erase(mark, 1);
  const std::string fraction = std::string(cell).insert(mark + 4, 1, '0');
  return "write " + quote(whole) + " if the mark separates thousands, or " + quote(fraction) + " if it starts decimals";
}

}  // namespace

void report_blank(Document& document, std::string_view cell, const std::string& field_name) {
  document.error(cell, "this cell is blank, but " + field_name + " needs a value");
}

ValueReader::ValueReader(Document& document, const Layout& layout)
    : document_(document), layout_(layout), numeric_(layout.width), precedents_(layout.width) {}

void ValueReader::declare(const Field& field) {
  if (field.kind == rt::Kind::Real || field.kind == rt::Kind::Int) numeric_[field.column] = true;
}

bool ValueReader::is_given(const Field& field, const Cell& cell) {
  if (cell.is_blank() && field.required) report_blank(document_, cell.raw, field.name);
  return !cell.is_blank();
}

std::optional<rt::Cell> ValueReader::read(const Field& field, const Cell& cell) {
  switch (field.kind) {
    case rt::Kind::Real:
      return read_real(field, cell.raw);
    case rt::Kind::Int:
      return read_int(field, cell.raw);
    case rt::Kind::Bool:
      return read_bool(field, cell.raw);
    default:
      return read_key(field, cell);
  }
}

std::optional<Number> ValueReader::read_number(const Field& field, std::string_view cell) {
  const Mark shown = mark_of(cell);
  Precedent& precedent = precedents_[field.column];
  Mark mark = shown == Mark::Either ? precedent.mark : shown;
  if (shown == Mark::Either && mark == Mark::None) {
    if (!style_) style_.emplace(layout_, numeric_);
    mark = style_->settle(field.column, cell, field.kind == rt::Kind::Int);
  }
  if (mark == Mark::Either) return refuse(field, cell, "is ambiguous", ambiguity_hint(cell));

  std::optional<Number> number = Number::read(cell, mark);
  if (!number) return refuse(field, cell, "is not a number", number_hint(field));
  if (precedent.mark == Mark::None && shown != Mark::Either) precedent = {mark, cell};
  if ((mark | precedent.mark) == Mark::Either) {
    return refuse(field, cell, "does not have the decimal mark of its column", "write the whole column in one style",
                  {precedent.cell,
                   mark == Mark::Point ? "the decimal mark is a comma here" : "the decimal mark is a point here"});
  }
  return number;
}

std::optional<rt::Cell> ValueReader::read_real(const Field& field, std::string_view cell) {
  const std::optional<Number> number = read_number(field, cell);
  if (!number) return std::nullopt;
  if (const std::optional<double> real = number->real()) return rt::Cell{.real = *real};
  return refuse(field, cell, "is out of the range of a real");
}

std::optional<rt::Cell> ValueReader::read_int(const Field& field, std::string_view cell) {
  const std::optional<Number> number = read_number(field, cell);
  if (!number) return std::nullopt;
  if (const std::optional<std::int64_t> integer = number->integer()) return rt::Cell{.integer = *integer};
  return refuse(field, cell, number->is_whole() ? "is out of the range of an int" : "is not a whole number");
}

std::optional<rt::Cell> ValueReader::read_bool(const Field& field, std::string_view cell) {
  if (const std::optional<bool> truth = parse_bool(cell)) return rt::Cell{.integer = *truth ? 1 : 0};
  return refuse(field, cell, "is not a bool", "write `true` or `false`, `yes` or `no`, or `1` or `0`");
}

std::optional<rt::Cell> ValueReader::read_key(const Field& field, const Cell& cell) {
  const std::string name = cell.text();
  if (const auto key = field.keys.find(name)) return rt::Cell{.integer = static_cast<std::int64_t>(*key)};
  return refuse(field, cell.raw, "is not a key of the enum", document_.shows_errors() ? field.keys.hint(name) : "");
}

std::nullopt_t ValueReader::refuse(const Field& field, std::string_view cell, const std::string& problem,
                                   std::string hint, Document::Label label) {
  document_.error(cell, quote(cell) + " in " + field.name + " " + problem, std::move(hint), label);
  return std::nullopt;
}

}  // namespace oikos::sim::csv
