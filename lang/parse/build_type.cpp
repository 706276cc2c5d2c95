// Types and units.
#include <fmt/format.h>

#include <cstdlib>
#include <utility>

#include "lang/parse/build.h"

namespace oikos::parse {
namespace {

template <class Node>
ast::TypePtr make_type(Span span, Node node) {
  return std::make_unique<ast::TypeExpr>(ast::TypeExpr{span, std::move(node)});
}

int checked_power(std::int64_t power, Span span) {
  if (std::abs(power) > most_unit_power) {
    fail(Code::Limit, span, fmt::format("a unit's power is at most {}", most_unit_power));
  }
  return static_cast<int>(power);
}

int exponent_of(Syntax factor) {
  const auto exponent = factor.find(Kind::Exponent);
  if (!exponent) return 1;
  const Syntax number = *exponent->find(Kind::Number);
  const auto whole = build_number(number).whole;
  if (!whole) fail(Code::Syntax, number.span(), "a unit's power must be a whole number");
  return checked_power(exponent->has(Kind::Prefix) ? -*whole : *whole, number.span());
}

/// Multiplies out `coin / (ton * day)^2`, raised to `power`.
void add_factors(Syntax units, int power, std::vector<ast::UnitFactor>& factors) {
  int sign = 1;
  for (const Syntax child : units) {
    if (child.kind() == Kind::Per) {
      sign = -1;
      continue;
    }
    const int raised = checked_power(std::exchange(sign, 1) * power * exponent_of(child), child.span());
    if (const auto name = child.find(Kind::Name)) factors.push_back({build_name(*name), raised});
    if (const auto inner = child.find(Kind::Type)) {
      for (const Syntax part : *inner) {
        if (part.kind() != Kind::Units) fail(Code::Syntax, inner->span(), "only units can be multiplied and divided");
        add_factors(part, raised, factors);
      }
    }
  }
}

/// The type in `(T)`, if that is all that `units` holds.
std::optional<Syntax> parenthesised(Syntax units) {
  if (units[0].end_token() != units.end_token() || units[0].has(Kind::Exponent)) return std::nullopt;
  return units[0].find(Kind::Type);
}

ast::TypePtr build(Syntax type, int wrappers);

/// The part before any `[Keys]` and `?`.
ast::TypePtr build_element(Syntax type, int wrappers) {
  const Syntax first = type[0];
  if (first.kind() == Kind::ArrayOf) {
    return make_type(first.span(), ast::ArrayType{first.has(Kind::Type) ? build(first[0], wrappers + 1) : nullptr});
  }
  if (const auto inner = first.kind() == Kind::Units ? parenthesised(first) : std::nullopt) {
    return build(*inner, wrappers);
  }
  ast::NamedType named{first.kind() == Kind::Int, {}};
  Span span = first.span();
  if (const auto units = type.find(Kind::Units)) {
    add_factors(*units, 1, named.factors);
    span.end = units->span().end;
  }
  return make_type(span, std::move(named));
}

ast::TypePtr build(Syntax type, int wrappers) {
  for (const Syntax child : type) wrappers += child.kind() == Kind::Keys || child.kind() == Kind::Optional ? 1 : 0;
  if (wrappers > most_nesting) {
    fail(Code::Limit, type.span(), fmt::format("this type is nested more than {} deep", most_nesting));
  }

  ast::TypePtr result = build_element(type, wrappers);
  // `real[Class][Good]` is indexed left to right, so each `[Keys]` of a run goes inside the one before.
  ast::TypePtr* innermost = &result;
  for (const Syntax suffix : type) {
    const Span span{type.span().file, type.span().begin, suffix.span().end};
    if (suffix.kind() == Kind::Keys) {
      *innermost = make_type(span, ast::BundleType{std::move(*innermost), build_name(suffix[0])});
      innermost = &std::get<ast::BundleType>((*innermost)->node).element;
      result->span = span;
    } else if (suffix.kind() == Kind::Optional) {
      result = make_type(span, ast::OptionalType{std::move(result)});
      innermost = &result;
    }
  }
  return result;
}

}  // namespace

ast::TypePtr build_type(Syntax type) { return build(type, 0); }

}  // namespace oikos::parse
