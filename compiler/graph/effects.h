// What each value does when it is worked out: what it stores, and the fault that it reports.
#pragma once

#include "compiler/graph/evaluator.h"

namespace oikos::graph {

/// One choice of a rule, as nodes of the rule's own row. They may be worked out at any time in Act.
struct Decision {
  NodeId taken;
  std::vector<Nodes> arguments{};
};

class Effects {
 public:
  Effects(const model::Model& model, Layout& layout, Graph& graph)
      : model_(model),
        layout_(layout),
        graph_(graph),
        op_(graph),
        evaluator_(model, layout, op_, false),
        effects_(model.values.size()) {}

  /// Call it for each value, in the order that data flows.
  void define(int index);
  /// For a stored value these set its start value.
  const Nodes& operator[](int value) const { return effects_[value]; }
  /// Writes the names of an entity's `rows for`, once it has its rows.
  [[nodiscard]] const Nodes& listing(int entity) const { return listings_.at(entity); }
  /// The Stores that put a computed value where it can be read from outside.
  Nodes record(int value, rt::Source source);
  /// Defines a rule's value.
  std::vector<Decision> decide(const model::Rule& rule);

 private:
  /// What was last written to a stored value of this row.
  Scalars latest(int index);
  void start(int index);
  void list_rows(int index);
  void keep_acyclic(const model::Value& next, Scalars& link);
  void recur(const model::Recursion& recursion);
  void latch(int index);
  void guard(int index);
  void report(int value, const Scalars& scalars);
  Nodes take_given(const Storage& storage, Scalars& scalars, NodeId row);
  [[nodiscard]] bool is_steady(NodeId id, int& budget) const;
  /// Its value in the flow, for Act to read in the rows where it is `wanted`.
  NodeId remember(NodeId id, NodeId wanted, int rule);

  const model::Model& model_;
  Layout& layout_;
  Graph& graph_;
  Operations op_;
  Evaluator evaluator_;
  std::vector<Nodes> effects_;
  std::map<int, Nodes> listings_;
};

}  // namespace oikos::graph
