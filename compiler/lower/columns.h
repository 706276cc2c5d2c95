// Reads and writes columns, for one row, a run of rows or scattered ones.
#pragma once

#include "compiler/ir/builder.h"
#include "compiler/schedule/schedule.h"

namespace oikos::lower {

/// The slots of some rows: a scalar, a vector, or with `run` the scalar slot of the first of a vector's worth.
struct Rows {
  ir::Value slots;
  bool run = false;
};

/// A store whose operands are ready.
struct Write {
  rt::Element element;
  ir::Value pointer, index, value;
};

/// For an int of at most 32 bits. Vectors multiply such far more quickly, if the code generator can see it.
ir::Value narrow(ir::Builder& b, ir::Value value);

class Columns {
 public:
  Columns(const graph::Graph& graph, ir::Builder& builder, schedule::When when)
      : graph_(graph), b_(builder), when_(when) {}

  /// `commanded` says whether a command can change it.
  ir::Value cell(int number, bool commanded);
  ir::Value slots(Rows rows);
  ir::Value load(ir::Scalar type, graph::Keys keys, Rows rows, std::optional<ir::Value> index = {});
  /// A vector of the world's `keys` and of those that follow them.
  ir::Value load_across(graph::Keys keys, ir::Value index);
  void prefetch(graph::Keys keys, ir::Value slot);
  Write write(graph::Keys keys, Rows rows, ir::Value value, std::optional<ir::Value> index = {});
  /// options(index), where there are no more options than lanes.
  ir::Value permute(int count, const std::function<ir::Value(int)>& option, ir::Value index);
  [[nodiscard]] bool can_permute(int count, ir::Value index) const;

  /// Each mispredicted end of a short loop stalls the processor's own look ahead. So from now on, runs do their own.
  void fetch_ahead() { ahead_ = graph_.optimisations.prefetch ? 256 : 0; }

 private:
  [[nodiscard]] bool in_order(bool commanded) const;
  [[nodiscard]] bool moves(int column) const;
  ir::Value read(ir::Scalar type, rt::Element element, ir::Value pointer, ir::Value index, bool commanded);
  ir::Value pointer(int column);
  ir::Value offset(graph::Keys keys, ir::Value slot, std::optional<ir::Value> index);

  const graph::Graph& graph_;
  ir::Builder& b_;
  schedule::When when_;
  std::int64_t ahead_ = 0;  ///< In rows.
};

}  // namespace oikos::lower
