// One scalar operation. Bundles, records and optionals have been taken apart, and every operation is total: it has a
// result for any operands, so it can be moved, shared or run for a row that does not need it.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "compiler/ir/arithmetic.h"
#include "runtime/core/descriptor.h"

namespace oikos::graph {

/// A node's operands have lower ids than it has.
enum class NodeId : std::uint32_t {};

using Nodes = std::vector<NodeId>;

// Operands are in brackets. A row is given by its slot, and the world's is 0.
enum class Op : std::uint8_t {
  Constant,  ///< With the bits `immediate`.
  Cell,      ///< Number `immediate`; for a row count, `subject` is the table.
  Local,     ///< Number `immediate`, of a procedure.
  Row,       ///< The row of table `subject` that a kernel is at.
  Item,      ///< The row or number that the loop at `depth` is at.
  Carried,   ///< What the loop at `depth` carries in place `immediate`.
  Compute,   ///< `arithmetic`. Dividing ints by 0 or -1 divides by 1.
  Math,      ///< The lower::MathFunction `immediate`.
  Data,      ///< (index) into Graph::data[immediate].

  // Other rows
  Load,  ///< (row) of `keys`, or (row, index).
  /// (node, row): its value there. Or (Pack, row, index); with `immediate` 1, the number of the column that holds the
  /// Pack of every row.
  At,
  Pack,    ///< (nodes...), stored side by side.
  Slot,    ///< (handle) in table `subject`.
  Handle,  ///< (slot) in table `subject`.
  Id,      ///< (handle) in table `subject`.
  Member,  ///< (position) in group `subject`: a slot.
  Ranked,  ///< (position) in table `subject`, by id: a slot.
  Ask,     ///< (a, b, c): the rt::Service `immediate`. With fewer operands, its first argument is `subject`.

  Write,  ///< (list, index, bits), where there is room. It gives the next index.
  Put,    ///< (row, bits, turn) to `keys`, within a loop along a link. It gives `turn`, which keeps loads in order.
  // Loops over the positions from `first` up to `end`, as `walk` says
  Reduce,   ///< (first, end, identity, term), combined by `arithmetic` in the logical order of sums.
  Iterate,  ///< (first, end, while, starts..., nexts...), in order.
  Result,   ///< (Iterate): what it carries in place `immediate` at the end.

  // Effects
  Store,   ///< (value) to this row of `keys`, or (value, index).
  Fill,    ///< (value, keep): to all of `keys`, unless `keep`.
  Report,  ///< (fault, a node best computed beside it) for guard `immediate`.
  Carry,   ///< (identity, term): a Reduce over the rows of each parent or block, into its row of `keys`.
};

/// How a loop's position gives its Item.
enum class Walk : std::uint8_t {
  Numbers,
  Slots,    ///< Of table `subject`, as they lie.
  Ids,      ///< Of table `subject`.
  Members,  ///< Of group `subject`; `first` is a Load from the parent's row.
  List,     ///< There is one turn, whose Item is a list for it to fill. It carries that list out in place 0.
};

/// The keys `first + index * step` of a column, for each index below `count`.
struct Keys {
  int column = -1;
  int first = 0;
  int step = 1;
  int count = 1;

  bool operator==(const Keys&) const = default;
};

/// Of an int.
struct Bounds {
  std::int64_t low = std::numeric_limits<std::int64_t>::min();
  std::int64_t high = std::numeric_limits<std::int64_t>::max();

  [[nodiscard]] bool reach_an_end() const { return low == Bounds{}.low || high == Bounds{}.high; }
};

inline constexpr int max_loop_depth = 62;
/// A procedure is like a loop at this depth, whose turns are its statements.
inline constexpr int procedure_depth = 1;

struct Node {
  Op op;
  ir::Scalar type;
  Nodes operands{};
  std::int64_t immediate = 0;
  int subject = 0;
  int depth = 0;
  ir::Arithmetic arithmetic{};
  Walk walk{};
  Keys keys{};

  // The rest follows from the above.
  std::uint64_t free = 0;  ///< Bit 0: it depends on the Row. Bit d: on the loop at depth d.
  int table = 0;           ///< Of that Row.
  int cost = 0;            ///< Of working it out from what is stored; it saturates.
  /// It takes one row at a time: it is a Reduce, or fills or reads a list, or holds one that must be done within it.
  bool reduces = false;

  Bounds bounds{};

  [[nodiscard]] Node with(Nodes others) const {
    Node copy = *this;
    copy.operands = std::move(others);
    return copy;
  }
  [[nodiscard]] bool is_effect() const { return op >= Op::Store; }
  /// The same for every row.
  [[nodiscard]] bool closed() const { return free == 0; }
  /// It is worked out only within a loop, or as a part of its Results.
  [[nodiscard]] bool inner() const { return free > 1 || op == Op::Iterate; }
  [[nodiscard]] bool cheap() const { return cost <= 10; }
  [[nodiscard]] bool is_loop() const { return op == Op::Reduce || op == Op::Iterate; }
  [[nodiscard]] bool asks(rt::Service service) const { return op == Op::Ask && immediate == static_cast<int>(service); }
  [[nodiscard]] NodeId identity() const { return operands.end()[-2]; }
  [[nodiscard]] std::size_t carried() const { return (operands.size() - 3) / 2; }
};

/// A fault is a real: 0 for none, else a number whose low bits are its site. The greater of two came first.
inline constexpr int site_bits = 24;

}  // namespace oikos::graph
