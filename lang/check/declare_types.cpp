#include "lang/check/declare_types.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "lang/parse/load.h"
#include "runtime/sim/data/message.h"
#include "runtime/sim/data/model_data.h"
#include "runtime/sim/data/scalar.h"

namespace oikos::checking {
namespace {

using Is = Symbol::Is;

std::optional<Type> declared_type(const Workspace& space, const ast::Name& name) {
  if (const Symbol* symbol = space.find_global(name)) {
    if (symbol->is == Is::Enum) return Type{Kind::Enum, symbol->index};
    if (symbol->is == Is::Record) return Type{Kind::Record, symbol->index};
    if (symbol->is == Is::Entity) return Type{Kind::Row, symbol->index};
  }
  if (space.units.find(name.text) != nullptr) return std::nullopt;
  if (name.text == "bool") return Type{Kind::Bool};
  if (name.text == "text") return Type{Kind::Text};
  if (name.text == "real") return Type{Kind::Real};
  return std::nullopt;
}

void report_unknown_type(Workspace& space, const ast::Name& name) {
  const Symbol* symbol = space.find_global(name);
  if (symbol != nullptr && symbol->is == Is::Broken) return;
  if (declared_type(space, name)) {
    space.error(Code::WrongKind, name.span, fmt::format("`{}` is a type, not a unit", name.text));
    return;
  }
  std::vector<std::string> names{"bool", "int", "real", "text"};
  for (const Is is : {Is::Enum, Is::Record, Is::Entity})
    std::ranges::move(space.global_names(is), back_inserter(names));
  for (const auto& unit : space.units.names) names.push_back(unit.first);
  space.unknown(name, "type or unit", std::move(names));
}

Type resolve_named(Workspace& space, const ast::NamedType& named) {
  if (!named.is_int && named.factors.size() == 1 && named.factors[0].power == 1) {
    if (auto type = declared_type(space, named.factors[0].name)) {
      if (type->is(Kind::Record)) use_record(space, type->index);
      return *type;
    }
  }
  Type type{named.is_int ? Kind::Int : Kind::Real};
  for (const ast::UnitFactor& factor : named.factors) {
    if (const Symbol* unit = space.units.find(factor.name.text)) {
      type.unit = model::multiply(type.unit, {{unit->index, 1}}, std::clamp(factor.power, -1'000'000, 1'000'000));
    } else {
      report_unknown_type(space, factor.name);
      return {};
    }
    if (!check_size(space, type, factor.name.span)) return {};
  }
  return type;
}

/// So that a model can name the key `Iron Ore` of a file, as `iron_ore`.
std::string as_identifier(std::string key) {
  for (char& letter : key) {
    if (letter == ' ' || letter == '-') letter = '_';
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return key;
}

void declare_enum(Workspace& space, const ast::EnumDecl& declaration) {
  model::Enum declared{declaration.name.text};
  Scope keys;
  for (const ast::EnumKey& key : declaration.keys) {
    if (keys.find(key.name.text) == nullptr) {
      declared.keys.push_back(key.name.text);
      declared.was.push_back(key.was ? key.was->text : "");
    }
    space.declare(keys, key.name, Is::Value, 0);
  }
  if (declaration.file) {
    read_data(space, *declaration.file, [&](const std::string& path) { declared.keys = sim::read_enum_keys(path); });
    if (!declared.keys.empty() &&
        std::ranges::all_of(declared.keys, [](const std::string& key) { return sim::parse_real(key).has_value(); })) {
      space
          .error(Code::BadData, declaration.file->span,
                 "this file's first column holds numbers, and not the names of keys")
          .hint("put the names first");
      declared.keys.clear();
    }
  } else if (declared.keys.empty()) {
    space.error(Code::Syntax, declaration.name.span, "an enum needs at least one key");
  }
  space.declare(space.top(), declaration.name, declared.keys.empty() ? Is::Broken : Is::Enum,
                static_cast<int>(space.model.enums.size()));
  declared.was.resize(declared.keys.size());
  auto& numbers = space.key_numbers.emplace_back();
  for (const std::string& key : declared.keys) numbers.emplace(key, numbers.size());
  for (int key = 0; declaration.file && key < std::ssize(declared.keys); ++key)
    numbers.emplace(as_identifier(declared.keys[key]), key);
  space.model.enums.push_back(std::move(declared));
}

std::optional<double> curve_number(Workspace& space, const ast::Expr& expr) {
  if (const auto* number = std::get_if<ast::Number>(&expr.node)) return number->value;
  if (const auto* unary = std::get_if<ast::Unary>(&expr.node); unary != nullptr && unary->op == ast::UnaryOp::Negate) {
    const auto number = curve_number(space, *unary->operand);
    return number ? std::optional(0 - *number) : std::nullopt;
  }
  if (!std::holds_alternative<ast::Invalid>(expr.node)) {
    space.error(Code::NotConstant, expr.span, "a curve's points must be plain numbers");
  }
  return std::nullopt;
}

void declare_curve(Workspace& space, const ast::CurveDecl& declaration) {
  model::Curve curve{declaration.step};
  for (const ast::CurvePoint& point : declaration.points) {
    const auto x = curve_number(space, *point.x);
    const auto y = curve_number(space, *point.y);
    if (!x || !y) continue;
    if (!curve.points.empty() && *x <= curve.points.back().first) {
      space.error(Code::BadCurve, point.x->span, "a curve's points must be in rising order")
          .here(fmt::format("this follows {}", curve.points.back().first));
    }
    curve.points.emplace_back(*x, *y);
  }
  if (declaration.file) {
    read_data(space, *declaration.file, [&](const std::string& path) { curve.points = sim::read_curve_points(path); });
  } else if (declaration.points.empty()) {
    space.error(Code::BadCurve, declaration.name.span, "a curve needs at least one point");
  }
  space.declare(space.top(), declaration.name, Is::Curve, static_cast<int>(space.model.curves.size()));
  space.model.curves.push_back(std::move(curve));
}

void declare_entity(Workspace& space, const ast::EntityDecl& declaration) {
  const int index = static_cast<int>(space.model.entities.size());
  space.declare(space.top(), declaration.name, Is::Entity, index);
  model::Entity& entity =
      space.model.entities.emplace_back(model::Entity{declaration.name.text, declaration.name.span});
  if (declaration.file) entity.file = resolve_path(space.sources, *declaration.file).string();
  if (declaration.was) entity.was = declaration.was->text;
  space.entity_scopes.push_back(&space.scopes.emplace_back(Scope{index}));
}

template <class Declaration>
void declare_in(Workspace& space, std::vector<const Declaration*>& list, const Declaration& declaration, Is is) {
  space.declare(space.top(), declaration.name, is, static_cast<int>(list.size()));
  list.push_back(&declaration);
}

void resolve_fields(Workspace& space, int record) {
  Scope names;
  for (const ast::Binding& field : space.records[record]->fields) {
    space.declare(names, field.name, Is::Value, 0);
    if (!field.type) space.error(Code::CannotInfer, field.name.span, "a record's field needs a type");
    space.model.records[record].fields.push_back(
        {field.name.text, field.type ? resolve_type(space, *field.type) : Type{}, field.was ? field.was->text : ""});
  }
}

/// Finds each record's size, and gives the error type to a field that would make it endless or too large.
void measure_record(Workspace& space, int record, std::vector<int>& open) {
  model::Record& measured = space.model.records[record];
  if (measured.size > 0) return;
  open.push_back(record);
  std::int64_t size = 0;
  for (std::size_t i = 0; i < measured.fields.size(); ++i) {
    Type& type = measured.fields[i].type;
    const Span span = space.records[record]->fields[i].name.span;
    if (type.core().is(Kind::Record)) {
      if (std::ranges::count(open, type.core().index) > 0) {
        space.error(Code::Recursion, span, fmt::format("the record `{}` would contain itself", measured.name));
        type = {};
      } else if (std::ssize(open) == max_instance_depth) {
        space.error(Code::Limit, span, fmt::format("records are nested more than {} deep", max_instance_depth));
        type = {};
      } else {
        measure_record(space, type.core().index, open);
      }
    }
    if (!check_size(space, type, span)) type = {};
    size += space.model.size(type);
  }
  measured.size = size;
  open.pop_back();
}

}  // namespace

void use_record(Workspace& space, int record) {
  if (!space.is_standard(space.records[record]->name) || !space.model.records[record].fields.empty()) return;
  resolve_fields(space, record);
  std::vector<int> open;
  measure_record(space, record, open);
}

bool check_size(Workspace& space, const Type& type, Span span) {
  if (std::ranges::any_of(type.unit, [](const auto& factor) { return std::abs(factor.second) > max_unit_power; })) {
    space.error(Code::Limit, span, fmt::format("a unit's power cannot be more than {}", max_unit_power));
    return false;
  }
  if (type.inner && !check_size(space, type.element(), span)) return false;
  if (space.model.size(type) <= max_scalars) return true;
  space
      .error(Code::Limit, span, fmt::format("a value of {} holds more than {} numbers", space.spell(type), max_scalars))
      .hint("make an entity of it, with a row for each");
  return false;
}

Type resolve_type(Workspace& space, const ast::TypeExpr& type) {
  Type resolved;
  if (const auto* named = std::get_if<ast::NamedType>(&type.node)) {
    resolved = resolve_named(space, *named);
  } else if (const auto* bundle = std::get_if<ast::BundleType>(&type.node)) {
    Type element = resolve_type(space, *bundle->element);
    if (const auto keys = space.expect_global(bundle->keys, Is::Enum)) resolved = bundle_of(*keys, std::move(element));
  } else if (const auto* array = std::get_if<ast::ArrayType>(&type.node)) {
    if (array->element) resolved = array_of(resolve_type(space, *array->element));
    if (!array->element) {
      space.error(Code::CannotInfer, type.span, "only an `in` port can leave open what its array holds")
          .hint("name the type, as in `[real]`; or give no type, and it is inferred");
    }
  } else {
    resolved = optional_of(resolve_type(space, *std::get<ast::OptionalType>(type.node).element));
  }
  return check_size(space, resolved, type.span) ? resolved : Type{};
}

bool read_data(Workspace& space, const ast::Quoted& file, const std::function<void(const std::string&)>& read) {
  try {
    read(space.model.data_files.emplace_back(resolve_path(space.sources, file).string()));
    return true;
  } catch (const sim::Failure& failure) {
    std::string text;
    for (const sim::Message& message : failure.messages) {
      if (!text.empty()) text += "; ";
      if (!message.excerpts.empty()) {
        const sim::Excerpt& place = message.excerpts[0];
        text += place.file + (place.line > 0 ? fmt::format(":{}:{}: ", place.line, std::max(place.column, 1)) : ": ");
      }
      text += message.text;
    }
    const bool missing = !exists(resolve_path(space.sources, file));
    space.error(missing ? Code::MissingFile : Code::BadData, file.span, text).hint(failure.messages[0].hint);
    return false;
  }
}

void declare_types(Workspace& space, const ast::Body& statements) {
  for (const ast::Statement& statement : statements) {
    const auto& node = statement.node;
    if (const auto* unit = std::get_if<ast::UnitDecl>(&node)) {
      space.declare(space.units, unit->name, Is::Value, static_cast<int>(space.model.units.size()));
      space.model.units.push_back(unit->name.text);
    } else if (const auto* keys = std::get_if<ast::EnumDecl>(&node)) {
      declare_enum(space, *keys);
    } else if (const auto* curve = std::get_if<ast::CurveDecl>(&node)) {
      declare_curve(space, *curve);
    } else if (const auto* entity = std::get_if<ast::EntityDecl>(&node)) {
      declare_entity(space, *entity);
    } else if (const auto* record = std::get_if<ast::RecordDecl>(&node)) {
      declare_in(space, space.records, *record, Is::Record);
      space.model.records.push_back({record->name.text});
    } else if (const auto* function = std::get_if<ast::FnDecl>(&node)) {
      declare_in(space, space.functions, *function, Is::Function);
    } else if (const auto* kind = std::get_if<ast::NodeDecl>(&node)) {
      declare_in(space, space.node_kinds, *kind, Is::NodeKind);
    } else if (const auto* part = std::get_if<ast::PartDecl>(&node)) {
      space.declare(space.top(), part->name, Is::Part, static_cast<int>(space.parts.size()));
      space.parts.push_back(&statement);
    } else if (const auto* exchange = std::get_if<ast::ExchangeDecl>(&node)) {
      declare_in(space, space.exchanges, *exchange, Is::Exchange);
    } else if (const auto* broken = std::get_if<ast::Broken>(&node); broken != nullptr && broken->name) {
      space.declare(space.top(), *broken->name, Is::Broken, 0);
    }
  }
  for (int record = 0; record < std::ssize(space.records); ++record) {
    if (!space.is_standard(space.records[record]->name)) resolve_fields(space, record);
  }
  for (model::Record& record : space.model.records) record.size = 0;  // A standard one may have been measured too soon.
  std::vector<int> open;
  for (int record = 0; record < std::ssize(space.records); ++record) measure_record(space, record, open);
}

}  // namespace oikos::checking
