// What each value does when it is worked out: what it stores, and the fault that it reports.
#pragma once

#include "compiler/graph/evaluator.h"

namespace oikos::graph {

class Effects {
 public:
  Effects(const model::Model& model, Layout& layout, Graph& graph)
      : model_(model),
        layout_(layout),
        graph_(graph),
        op_(graph),
        evaluator_(model, layout, op_),
        effects_(model.values.size()) {}

  /// Call it for each value, in the order that data flows.
  void define(int value);
  /// For a stored value these set its start value.
  const Nodes& operator[](int value) const { return effects_[value]; }
  /// The Stores that put a computed value where it can be read from outside.
  Nodes record(int value, rt::Source source);

 private:
  void start(int value);
  void latch(int value);
  void guard(int value);
  void report(int value, const Scalars& scalars);
  void keep_finite(const std::vector<Leaf>& leaves, Scalars& scalars, const Scalars& fallback, Span span);
  void clear_absent(const std::vector<Leaf>& leaves, Scalars& scalars);
  Scalars as_stored(const std::vector<Leaf>& leaves, Scalars scalars);
  void take_given(const Storage& storage, Scalars& scalars, NodeId row);

  const model::Model& model_;
  Layout& layout_;
  Graph& graph_;
  Operations op_;
  Evaluator evaluator_;
  std::vector<Nodes> effects_;
};

}  // namespace oikos::graph
