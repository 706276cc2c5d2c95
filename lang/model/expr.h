// Checked expressions. Every name is resolved and every conversion is spelled out.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "lang/model/type.h"
#include "lang/source/source.h"

namespace oikos::model {

// Operands are in brackets. An operand marked * sees one more local, number `index`.
#define OIKOS_EXPR_OPS(X)                                                                               \
  X(Invalid)                                                                                            \
  X(Literal) /* `real`, or `integer` for the other scalars; a whole literal has both */                 \
  X(Zero)    /* 0, false or none, in every key */                                                       \
  X(Local)   /* number `index` */                                                                       \
  X(Read)    /* value `index` of this row or of the world, or of (row) */                               \
  X(Self)                                                                                               \
  X(Tick)                                                                                               \
  X(Id)        /* (row) */                                                                              \
  X(Alive)     /* (row): it has not been removed */                                                     \
  X(Let)       /* (value, result*) */                                                                   \
  X(Call)      /* (arguments..., body), whose locals are the arguments, from 0 */                       \
  X(Curve)     /* curve `index` at (x) */                                                               \
  X(Convert)   /* (value): int to real, to an optional, to every key of a bundle, or to another unit */ \
  X(Apply)     /* `builtin`, key by key, on operands of one shape */                                    \
  X(If)        /* (condition, then, otherwise); the condition may be a bundle */                        \
  X(Present)   /* (optional); these three work key by key */                                            \
  X(Unwrap)    /* (optional known to be present) */                                                     \
  X(Require)   /* (optional): none is an error */                                                       \
  X(Bundle)    /* (a value for each key) */                                                             \
  X(Build)     /* (value*): a bundle */                                                                 \
  X(Key)       /* (bundle, key) */                                                                      \
  X(Record)    /* (a value for each field) */                                                           \
  X(Field)     /* field `index` of (record) */                                                          \
  X(Format)    /* (scalars...): the text that shows them, one after another */                          \
  X(Finite)    /* (value): a real within it that is infinite or not a number is a fault */              \
  X(Nth)       /* (int): the row with that id or the key with that number, or none */                   \
  X(Find)      /* (each field of a key): the row, or none */                                            \
  X(Axis)      /* (cell): its x, or with `index` 1 its y */                                             \
  X(CellAt)    /* (x, y): the cell, or none */                                                          \
  X(Toward)    /* (cell, other) */                                                                      \
  X(Distance)  /* (cell, other) */                                                                      \
  X(Near)      /* (cell, radius) */                                                                     \
  X(Array)     /* (elements...) */                                                                      \
  X(Concat)    /* (arrays...) */                                                                        \
  X(Rows)      /* all of an entity */                                                                   \
  X(Members)   /* the rows whose link `index` points at this row */                                     \
  X(Keys)      /* all of an enum */                                                                     \
  X(Elements)  /* (bundle) as an array */                                                               \
  X(Range)     /* (first, last) */                                                                      \
  X(Each)      /* (array, array*): the second for each element of the first, joined */                  \
  X(Where)     /* (condition, array), or else nothing */                                                \
  X(Scored)    /* (element, number): what best, pick and top choose among */                            \
  X(Aggregate) /* `builtin` of (array), or of (array, argument) */                                      \
  X(AnyOne)    /* (Rows, Near, or a read of a `many`): one at random, or none */                        \
  X(Among)     /* (amount, want, priority, what it is among...): this row's Share or Ration */          \
  X(Over)      /* (amount, wants) or (amount, wants, priorities): likewise, of a bundle or array. */    \
               /* With `index` 0, each key of the amount is divided within that key of the wants */     \
  X(Split)     /* (amount, array of Scored) */                                                          \
  X(Fold)      /* (start, array, next**), which sees the accumulator and the element */                 \
  X(Solve)     /* (low, high, condition*) */                                                            \
  X(Crossing)  /* (low, high, left*, right*) */                                                         \
  X(Shared)    /* (value), whose draws are named by `salt` and not by the value that holds it */        \
  X(Decide)    /* (condition, arguments..., condition, arguments...): a rule's choices */               \
  X(Conserved) /* (amount, its first value): a bool for each key */

// Draws run from Random to Binomial, and aggregates from Sum on; Min and Max are aggregates too.
// clang-format off
#define OIKOS_BUILTINS(X)                                                                                       \
  X(Negate) X(Not) X(And) X(Or) X(Equal) X(Less) X(LessEqual) X(Add) X(Subtract) X(Multiply) X(Divide)          \
  X(FloorDivide) X(Modulo) X(Power) X(Abs) X(Min) X(Max) X(Clamp) X(Floor) X(Ceil) X(Round) X(Sqrt) X(Exp)      \
  X(Log) X(Sin) X(Cos) X(DivideOr) X(Ord) X(Random) X(Chance) X(Uniform) X(Normal) X(Roll) X(Poisson)           \
  X(Binomial) X(Sum) X(Count) X(Any) X(All) X(Mean) X(Quantile) X(Best) X(Pick) X(Top) X(Share) X(Ration)   \
  X(Split)
// clang-format on

#define OIKOS_ENUMERATOR(name) name,
enum class Op : std::uint8_t { OIKOS_EXPR_OPS(OIKOS_ENUMERATOR) };
enum class Builtin : std::uint8_t { OIKOS_BUILTINS(OIKOS_ENUMERATOR) };
#undef OIKOS_ENUMERATOR

std::string_view name(Op op);
std::string_view name(Builtin builtin);

struct Expr;
using ExprPtr = const Expr*;

struct Expr {
  Op op = Op::Invalid;
  Type type{};
  Span span{};
  std::vector<ExprPtr> operands{};
  int index = -1;
  Builtin builtin{};
  std::int64_t integer = 0;
  double real = 0;
  /// Names a draw, or a call that draws, among the others of its value or function. Otherwise 0.
  std::uint64_t salt = 0;

  // These cover the operands too.
  int height = 1;
  bool draws = false;
  bool conditional = false;  ///< A part of it, such as a range, must know under what conditions it is reached.

  const Expr& operator[](std::size_t operand) const { return *operands[operand]; }
  [[nodiscard]] bool failed() const { return type.is(Kind::Error); }
};

/// Of what best, pick, top or split go through. Each element of that is its value and then its score.
inline const Expr& scored_within(const Expr& candidates) {
  return candidates.op == Op::Scored ? candidates : scored_within(*candidates.operands.back());
}

/// A hash that is the same on every machine, and is never 0.
std::uint64_t salt_of(std::string_view text, std::uint64_t earlier = 0);

}  // namespace oikos::model
