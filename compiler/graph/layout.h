// Where each value is kept. Tables and descriptor values have the numbers of the model's entities and values.
#pragma once

#include <deque>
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
  /// A table is summed by its entry in `homes`, and is clustered by it too unless `changes` disturb that.
  Layout(const model::Model& model, const model::Changes& changes, const std::vector<int>& homes, Graph& graph);

  /// Of a stored value, or of one that has been recorded.
  const Storage& operator[](int value) const { return storage_[value]; }
  /// Makes room for a computed value to be read from outside.
  const Storage& record(int value, rt::Source source);
  /// Adds a value to the world, for a command to hand something to the runtime.
  int add_parcel(const std::string& name, const model::Type& type, Span span);
  /// By link.
  [[nodiscard]] const std::map<int, int>& groups() const { return groups_; }
  [[nodiscard]] int link_number(int link) const { return links_.at(link); }

 private:
  void add_table(int entity, const model::Changes& changes);
  void add_listing(int entity);
  void declare(const model::Value& value);
  void allocate(int index, const model::Value& value, rt::Source source);
  void describe(int index, const model::Value& value);
  void add_group(int link);
  void add_link(int link);

  const model::Model& model_;
  Schema& schema_;
  std::deque<Storage> storage_;
  std::map<int, int> groups_;
  std::map<int, int> links_;
};

}  // namespace oikos::graph
