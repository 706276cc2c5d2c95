// Where each value is kept. Tables and descriptor values have the numbers of the model's entities and values.
#pragma once

#include <map>

#include "compiler/graph/graph.h"
#include "compiler/graph/shape.h"

namespace oikos::graph {

struct Storage {
  std::vector<Leaf> leaves;
  /// For each leaf. A delay of n ticks is a ring of n + 1 keys, so that no tick writes the key that it reads.
  std::vector<Keys> keys;
  std::vector<Keys> given;  ///< For each leaf, if the value can be given from outside.
};

class Layout {
 public:
  Layout(const model::Model& model, const std::vector<int>& homes, Schema& schema);

  /// Of a stored value, or of one that has been recorded.
  const Storage& operator[](int value) const { return storage_[value]; }
  /// Makes room for a computed value to be read from outside.
  const Storage& record(int value, rt::Source source);
  /// By link.
  [[nodiscard]] const std::map<int, int>& groups() const { return groups_; }

 private:
  void allocate(int value, rt::Lifetime lifetime);
  void describe(int value, rt::Source source);
  void add_group(int link, bool home);

  const model::Model& model_;
  Schema& schema_;
  std::vector<Storage> storage_;
  std::map<int, int> groups_;
};

}  // namespace oikos::graph
