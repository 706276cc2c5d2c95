// Lets IR be written as formulas.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>

#include "compiler/ir/builder.h"

namespace oikos::lower::math {

/// The function being written, and its module.
struct Scope {
  ir::Module& module;
  ir::Builder& builder;
};

/// An IR value, or a literal: a C++ double is a real and a C++ integer an int, and the two never mix. Every operation
/// needs one operand that is not a literal.
class Term {
 public:
  Term(const Scope& scope, ir::Value value) : scope_(&scope), value_(value) {}
  Term(double literal);
  template <std::integral T>
  Term(T literal)
      : scalar_(std::same_as<T, bool> ? ir::Scalar::Bool : ir::Scalar::Int),
        bits_(static_cast<std::int64_t>(literal)) {}

  [[nodiscard]] bool is_literal() const { return scope_ == nullptr; }
  [[nodiscard]] const Scope& scope() const { return *scope_; }
  [[nodiscard]] ir::Value in(const Scope& scope) const;
  /// The same value, no longer a literal.
  [[nodiscard]] Term beside(Term other) const { return {other.scope(), in(other.scope())}; }

 private:
  const Scope* scope_ = nullptr;
  ir::Value value_{};
  ir::Scalar scalar_{};
  std::int64_t bits_ = 0;
};

Term compute(ir::Arithmetic op, std::initializer_list<Term> operands);

inline Term operator+(Term a, Term b) { return compute(ir::Arithmetic::Add, {a, b}); }
inline Term operator-(Term a, Term b) { return compute(ir::Arithmetic::Subtract, {a, b}); }
inline Term operator*(Term a, Term b) { return compute(ir::Arithmetic::Multiply, {a, b}); }
inline Term operator/(Term a, Term b) { return compute(ir::Arithmetic::Divide, {a, b}); }
inline Term operator-(Term a) { return compute(ir::Arithmetic::Negate, {a}); }
inline Term operator<<(Term a, Term b) { return compute(ir::Arithmetic::ShiftLeft, {a, b}); }
/// Brings in zeros.
inline Term operator>>(Term a, Term b) { return compute(ir::Arithmetic::ShiftRight, {a, b}); }
inline Term operator&(Term a, Term b) { return compute(ir::Arithmetic::And, {a, b}); }
inline Term operator|(Term a, Term b) { return compute(ir::Arithmetic::Or, {a, b}); }
inline Term operator^(Term a, Term b) { return compute(ir::Arithmetic::Xor, {a, b}); }
inline Term operator&&(Term a, Term b) { return a & b; }
inline Term operator||(Term a, Term b) { return a | b; }
inline Term operator!(Term a) { return compute(ir::Arithmetic::Not, {a}); }
inline Term operator==(Term a, Term b) { return compute(ir::Arithmetic::Equal, {a, b}); }
inline Term operator!=(Term a, Term b) { return compute(ir::Arithmetic::NotEqual, {a, b}); }
inline Term operator<(Term a, Term b) { return compute(ir::Arithmetic::Less, {a, b}); }
inline Term operator<=(Term a, Term b) { return compute(ir::Arithmetic::LessEqual, {a, b}); }
inline Term select(Term condition, Term a, Term b) { return compute(ir::Arithmetic::Select, {condition, a, b}); }
/// These two give `b` when either is a NaN.
inline Term min(Term a, Term b) { return compute(ir::Arithmetic::Min, {a, b}); }
inline Term max(Term a, Term b) { return compute(ir::Arithmetic::Max, {a, b}); }
inline Term abs(Term a) { return compute(ir::Arithmetic::Abs, {a}); }
inline Term sqrt(Term a) { return compute(ir::Arithmetic::Sqrt, {a}); }
inline Term floor(Term a) { return compute(ir::Arithmetic::Floor, {a}); }
inline Term to_real(Term a) { return compute(ir::Arithmetic::ToReal, {a}); }
inline Term to_int(Term a) { return compute(ir::Arithmetic::ToInt, {a}); }
inline Term bits(Term a) { return compute(ir::Arithmetic::RealBits, {a}); }
inline Term from_bits(Term a) { return compute(ir::Arithmetic::RealFromBits, {a}); }

/// `table[index]`, of a table that is added to the module's data once.
Term look_up(std::span<const double> table, Term index);

/// A variable with the lanes of `like`.
class Variable {
 public:
  Variable(Term like, Term first);
  [[nodiscard]] Term get() const;
  void set(Term value) const;

 private:
  const Scope& scope_;
  ir::Value variable_;
};

/// Repeats `body` while any lane of the bool variable is true. The body must leave the other lanes' results alone.
void repeat_while(const Variable& active, const std::function<void()>& body);

/// `select(condition, special(), usual)`, where `special` runs only when some lane needs it.
Term select_lazily(Term condition, const std::function<Term()>& special, Term usual);
/// The same, for a condition that almost never holds.
Term select_rarely(Term condition, const std::function<Term()>& special, Term usual);

/// A formula that is written once for scalars and once for vectors, however often it is called.
struct Helper {
  const char* name;
  const char* comment;
  ir::Scalar result;
  Term (*body)(std::span<const Term> parameters);
  bool hot = true;
};

Term call(const Helper& helper, std::initializer_list<Term> operands);

}  // namespace oikos::lower::math
