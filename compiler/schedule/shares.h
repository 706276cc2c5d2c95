// Says whose work each kernel does, so that a profile can share a fused kernel's time among the model's own names.
#pragma once

#include <span>

#include "compiler/schedule/schedule.h"

namespace oikos::schedule {

/// It finds none unless the program was built for a profile.
class Shares {
 public:
  Shares(const model::Model& model, graph::Program& program)
      : model_(model), graph_(program.graph), owners_(program.owners), needs_(program.graph) {}

  /// `steps` are the plan's, with their kernels' numbers in the module.
  void add(const Plan& plan, std::span<const rt::Step> steps);

  /// Adds a share for each of the model's rules, and gives them all.
  rt::List<rt::Share> finish(rt::List<rt::Rule> rules);

 private:
  /// Operations for each row, by owner and then by the table of those rows.
  using Work = std::map<std::pair<int, int>, std::int64_t>;

  void find_carriers(const Plan& plan);
  Work work_of(const Plan& plan, int kernel);
  [[nodiscard]] int owner(NodeId id) const;
  [[nodiscard]] int entity_of(int table) const;
  [[nodiscard]] std::string name_of(int value) const;

  const model::Model& model_;
  graph::Graph& graph_;
  const std::vector<int>& owners_;
  NeedsCache needs_;
  std::unordered_map<NodeId, int> users_;  ///< For a node with no owner: the owner of something that uses it.
  std::unordered_map<int, int> carriers_;  ///< By column: the owner of the sum that it takes into the next tick.
  std::vector<rt::Share> shares_;
};

}  // namespace oikos::schedule
