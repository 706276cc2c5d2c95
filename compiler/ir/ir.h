// The one form that both back ends print: typed scalar and vector operations with structured control flow. It knows
// nothing of entities, units or faults, and no operation leaves a back end any freedom in its result.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/ir/arithmetic.h"
#include "runtime/core/descriptor.h"

namespace oikos::ir {

struct Type {
  Scalar scalar = Scalar::Void;
  std::uint8_t lanes = 1;  ///< 1, or the module's width. A pointer has 1.

  bool operator==(const Type&) const = default;
};

/// An instruction of a function, and its result.
enum class Value : std::uint32_t {};

/// Those before Load are pure.
enum class Op : std::uint8_t {
  Constant,   ///< A scalar whose bits are `immediate`.
  Parameter,  ///< Number `immediate`.
  Data,       ///< A pointer to Module::data[immediate].
  Scratch,    ///< A pointer to `immediate` ints or reals that the function has to itself.  They are written before they
              ///< are read.
  Compute,    ///< `arithmetic` on operands that all have the result's lanes.
  Call,       ///< Module::helpers[immediate] on the operands.

  // Lanes
  Splat,    ///< (scalar)
  Iota,     ///< The ints 0, 1, ...
  Pack,     ///< (one int or real for each lane)
  Permute,  ///< (ints or reals, indices): lane i is the first operand's lane indices[i], which is in range.
  Swap,     ///< (vector): lane i is its lane `i ^ immediate`.
  First,    ///< (vector): lane 0.
  Any,      ///< (bools): whether a lane is true.

  // Memory. Indices count `element`s, and need no more than an element's alignment. U8 is zero-extended to an int and
  // I32 sign-extended; a store truncates. A pointer is loaded as an I64 element. Bools are never loaded or stored.
  /// (pointer, scalar index): as many neighbouring elements as the result has lanes. Unless `immediate` is 0, the
  /// memory that many bytes on is fetched early; it need not exist.
  Load,
  Gather,  ///< (pointer, indices), all in range.
  Store,   ///< (pointer, scalar index, value), or with a fourth operand, a scalar count in 0..lanes-1, only the first
           ///< `count` lanes; the other elements are neither read nor written.

  Prefetch,  ///< (pointer, scalar index): starts to fetch that element, which need not exist.

  // Control. A value can be used in the rest of its block, and in the blocks within that.
  Variable,     ///< (first value)
  Get,          ///< (variable)
  Set,          ///< (variable, value)
  If,           ///< (scalar bool): runs block `immediate`.
  Rarely,       ///< An If whose condition almost never holds.
  Loop,         ///< Repeats block `immediate`.
  BreakUnless,  ///< (scalar bool), within a loop's block, or within Ifs there. It leaves the innermost loop.
  Service,      ///< (bool, a, b, c), all with the result's lanes: for each true lane in order, the int from
                ///< `worker->call(worker, immediate, a, b, c)`; 0 in the other lanes. Only in kernels.
  Invoke,       ///< (begin, end): calls the earlier kernel `immediate` with this one's cells and worker.
  Return,       ///< (value): ends a helper's first block.
};

struct Instruction {
  Op op;
  Type type{};
  std::vector<Value> operands{};
  std::int64_t immediate = 0;
  Arithmetic arithmetic{};
  rt::Element element{};
};

using Block = std::vector<Value>;

/// A kernel has the signature of rt::Kernel, and parameters 0 to 2: cells, begin and end. A helper is pure.
struct Function {
  std::string name;     ///< An identifier, unique in the module.
  std::string comment;  ///< What it computes, in the model's words: any text.
  bool hot = true;      ///< Whether it is worth optimising.
  std::vector<Type> parameters;
  Type result;
  std::vector<Instruction> instructions;
  std::vector<Block> blocks;  ///< The first is the body.

  const Instruction& operator[](Value value) const { return instructions[static_cast<std::size_t>(value)]; }
};

struct Module {
  int width = 1;  ///< 1, 2, 4 or 8, whatever the machine.
  std::vector<std::vector<double>> data;
  std::vector<Function> helpers;  ///< Each calls only earlier ones.
  std::vector<Function> kernels;
  std::int64_t lists = 0;  ///< How many places in its kernels fill a list.
};

std::string print(const Module& module);

}  // namespace oikos::ir
