// A grid's cells, as arithmetic on their ids. A cell's id is also its handle and its slot.
#pragma once

#include <array>

#include "compiler/graph/evaluator.h"

namespace oikos::graph {

class Grid {
 public:
  Grid(Evaluator& evaluator, int entity);

  /// An optional cell.
  Scalars find(Scalar x, Scalar y);
  /// An Axis, a Toward or a Distance.
  Scalar measure(const model::Expr& expr, const Environment& env);
  Array near(const model::Expr& expr, const Environment& env);
  /// The members of those cells in a group. Each element is the cell and then the member. Not for commands.
  Array members_near(const model::Expr& expr, int group, const Environment& env);
  Scalar count_near(const model::Expr& expr, const Environment& env);
  /// An AnyOne of a Near.
  Scalars any_near(const model::Expr& expr, const Environment& env);

 private:
  using Pair = std::array<NodeId, 2>;  ///< Along x, and along y.

  /// The places on one axis that are within reach: `wrapped` from 0 on, and the rest of `count` from `first` on.
  struct Reach {
    NodeId first, count, wrapped;
  };

  /// The cells of a Near.
  struct Window {
    NodeId cell;
    Scalar any;  ///< Unless the radius is negative.
    Reach columns, lines;
  };

  using Line = std::function<Array(Grid& grid, const Reach& columns, NodeId y)>;

  NodeId inside(NodeId place, std::size_t axis);
  NodeId cell_at(Pair place);
  Pair place_of(NodeId cell);
  NodeId small(NodeId number) { return graph_.within(number, {0, rt::max_rows}); }
  /// On a torus, for a place that is less than one side outside it.
  NodeId onto(NodeId place, NodeId side);
  NodeId offset(NodeId from, NodeId to, NodeId side);
  Window window(const model::Expr& near, const Environment& env);
  NodeId nth(const Reach& reach, NodeId position);
  Part loop(NodeId first, NodeId end, std::function<Array(NodeId)> each);
  Array by_lines(const model::Expr& near, const Environment& env, const Line& line);

  Evaluator& evaluator_;
  Graph& graph_;
  Operations& op_;
  int table_;
  bool wrap_;
  Pair sides_;
  NodeId zero_, one_;
};

}  // namespace oikos::graph
