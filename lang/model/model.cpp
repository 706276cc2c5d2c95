#include "lang/model/model.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace oikos::model {
namespace {

std::string spell_unit(const Model& model, const Unit& unit) {
  std::string above;
  std::string below;
  for (const auto& [index, power] : unit) {
    const std::string factor = model.units[index] + (std::abs(power) > 1 ? fmt::format("^{}", std::abs(power)) : "");
    if (power < 0) {
      below += "/" + factor;
    } else {
      above += (above.empty() ? "" : "*") + factor;
    }
  }
  return (above.empty() ? "1" : above) + below;
}

std::string enclose(const std::string& text) {
  return text.find_first_of("*/^") == std::string::npos || text.find('(') != std::string::npos ? text
                                                                                               : "(" + text + ")";
}

std::string print(const Model& model, const Expr& expr) {
  if (expr.op == Op::Literal)
    return expr.type.is(Kind::Real) ? fmt::format("{}", expr.real) : fmt::format("{}", expr.integer);
  std::string text(expr.op == Op::Apply || expr.op == Op::Aggregate ? name(expr.builtin) : name(expr.op));
  if (expr.op == Op::Read) {
    text = model.full_name(model.values[expr.index]);
  } else if (expr.index >= 0) {
    text += std::to_string(expr.index);
  }
  // A function's body is shared, and could be exponentially long if it were shown at each call.
  const std::size_t shown = expr.operands.size() - (expr.op == Op::Call ? 1 : 0);
  for (std::size_t i = 0; i < shown; ++i) text += (i == 0 ? "(" : ", ") + print(model, expr[i]);
  return shown == 0 ? text : text + ")";
}

}  // namespace

// FNV-1a, with a final stir so that the last byte reaches every bit.
std::uint64_t salt_of(std::string_view text, std::uint64_t earlier) {
  std::uint64_t hash = 0xcbf29ce484222325 ^ earlier;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  hash = (hash ^ (hash >> 32U)) * 0x9e3779b97f4a7c15;
  return (hash ^ (hash >> 29U)) | 1U;
}

std::int64_t Model::size(const Type& type) const {
  switch (type.kind) {
    case Kind::None:
      return 0;
    case Kind::Record:
      return records[type.index].size;
    case Kind::Bundle:
      return key_count(type) * size(type.element());
    case Kind::Optional:
      return 1 + size(type.element());
    default:
      return 1;
  }
}

bool Model::lists_rows(const Expr& array) const {
  return array.op == Op::Rows || array.op == Op::Near ||
         (array.op == Op::Read && values[array.index].role == Role::Many);
}

bool Model::in_key(int value) const { return std::ranges::count(entities[values[value].entity].key, value) > 0; }

std::string Model::spell(const Type& type) const {
  switch (type.kind) {
    case Kind::None:
      return "none";
    case Kind::Bool:
      return "bool";
    case Kind::Text:
      return "text";
    case Kind::Int:
      return type.unit.empty() ? "int" : "int " + enclose(spell_unit(*this, type.unit));
    case Kind::Real:
      return type.unit.empty() ? "real" : spell_unit(*this, type.unit);
    case Kind::Enum:
      return enums[type.index].name;
    case Kind::Row:
      return entities[type.index].name;
    case Kind::Record:
      return records[type.index].name;
    case Kind::Array:
      return "[" + spell(type.element()) + "]";
    case Kind::Optional:
      return enclose(spell(type.element())) + "?";
    case Kind::Bundle: {
      std::string text = enclose(spell(type.leaf()));
      for (const Type* level = &type; level->is(Kind::Bundle); level = &level->element()) {
        text += "[" + enums[level->index].name + "]";
      }
      return text;
    }
    default:
      return "?";
  }
}

std::string Model::full_name(const Value& value) const {
  return value.entity == world ? value.name : entities[value.entity].name + "." + value.name;
}

#define OIKOS_NAME(name) #name,
std::string_view name(Op op) { return std::array{OIKOS_EXPR_OPS(OIKOS_NAME)}[static_cast<std::size_t>(op)]; }
std::string_view name(Builtin builtin) {
  return std::array{OIKOS_BUILTINS(OIKOS_NAME)}[static_cast<std::size_t>(builtin)];
}
#undef OIKOS_NAME

std::string print(const Model& model) {
  std::string text;
  for (const int index : model.order) {
    const Value& value = model.values[index];
    text += fmt::format("{}{}: {}", value.stored() ? "stored " : "", model.full_name(value), model.spell(value.type));
    text += value.definition != nullptr ? " = " + print(model, *value.definition) + "\n" : "\n";
  }
  return text;
}

}  // namespace oikos::model
