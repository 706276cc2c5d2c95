// One `share`, `ration` or `split`. Reals in proportion need only sums, which fuse with other work and have lanes.
// Whatever needs an order, as ints and priorities do, goes to the runtime.
#pragma once

#include "compiler/graph/evaluator.h"

namespace oikos::graph {

class Divisions {
 public:
  Divisions(Evaluator& evaluator, const model::Expr& expr, const Environment& env);

  Scalars among_rows();
  Scalars over_keys();
  Array over_array();

 private:
  using List = Evaluator::List;

  /// The rows that one is among.
  struct Lot {
    NodeId takes_part;
    Nodes keys{};
    NodeId fault;
    int group = -1;   ///< If one of the keys is a link with a `many`: its group,
    NodeId parent{};  ///< and that key, which is then not among `keys`.
  };

  /// These two give 0 in place of what is negative or not finite.
  [[nodiscard]] Scalar sound(Scalar number, Cause cause, Span span) const;
  [[nodiscard]] Scalar claim(Scalar want) const;
  [[nodiscard]] Scalar rank(Scalar priority) const;
  [[nodiscard]] Scalar in_proportion(Scalar amount, Scalar want, Scalar total) const;
  /// From the bits that the runtime gives.
  [[nodiscard]] Scalar part_of(NodeId bits, NodeId fault) const;
  [[nodiscard]] NodeId no_weights(NodeId all_zero, NodeId amount) const;

  void require_one_claim() const;
  Lot find_lot();
  [[nodiscard]] bool follows_only(NodeId value, NodeId parent) const;
  Scalar total_of(const Lot& lot, NodeId want);
  [[nodiscard]] Scalar want_of(const Scalars& element, std::size_t key) const;
  Scalars ration_in_graph(Scalar amount, const Scalars& wants, const Scalars& priorities);

  Evaluator& evaluator_;
  Operations& op_;
  Graph& graph_;
  const model::Expr& expr_;
  Environment env_;
  rt::Form form_;
  Span claims_at_;
  Scalars amounts_;
};

}  // namespace oikos::graph
