#include "compiler/lower/branches.h"

#include <map>

namespace oikos::lower {
namespace {

using enum ir::Arithmetic;
using graph::Node;
using graph::NodeId;
using graph::Op;

/// Less than this many operations cost less than a jump that is often mispredicted.
constexpr int least_cost = 40;
constexpr int always = -1;

int cost_of(const Node& node) {
  if (node.op == Op::Math) return 20;
  if (node.op == Op::Ask) return node.asks(rt::Service::FindKey) ? least_cost : 20;
  if (node.op != Op::Compute) return node.operands.empty() ? 0 : 2;
  if (node.arithmetic == Quotient || node.arithmetic == Remainder || node.arithmetic == MultiplyOverflows)
    return least_cost;
  return node.arithmetic == Divide || node.arithmetic == Sqrt ? 4 : 1;
}

class BranchFinder {
 public:
  BranchFinder(const graph::Graph& graph, const std::function<bool(NodeId)>& given, int depth)
      : graph_(graph), given_(given), depth_(depth) {}

  // Users have higher ids, so all of a node's are met before it is.
  Branches find(const graph::Nodes& outputs) && {
    for (const NodeId id : outputs) need(id, always, always);
    for (auto& [id, use] : uses_) {
      const Node& node = graph_[id];
      const bool stays =
          given_(id) || in_loop(node) || node.is_loop() || node.op == Op::Result || node.operands.empty();
      if (stays) use.branch = always;
      if (use.branch == always) {
        for (const int user : use.users) {
          if (user != always && node.op != Op::Iterate) found_.all[user].inputs.push_back(id);
        }
      } else {
        found_.all[use.branch].cost += cost_of(node);
        if (use.users.contains(always)) found_.all[use.branch].results.push_back(id);
      }
      if (!given_(id)) need_inputs(node, use.branch);
    }
    for (std::size_t branch = 0; branch < found_.all.size(); ++branch) {
      if (found_.all[branch].cost < least_cost) continue;
      for (const NodeId id : found_.all[branch].results) found_.by_result[id] = branch;
    }
    return std::move(found_);
  }

 private:
  struct Use {
    int branch;
    std::set<int> users{};  ///< Their branches.
  };

  [[nodiscard]] bool in_loop(const Node& node) const { return node.free >> depth_ > 1; }

  void need(NodeId id, int branch, int user) {
    Use& use = uses_.try_emplace(id, Use{branch}).first->second;
    if (use.branch != branch) use.branch = always;
    use.users.insert(user);
  }

  void need_inputs(const Node& node, int branch) {
    const auto inputs = inputs_of(node);
    const bool selects = node.op == Op::Compute &&
                         (node.arithmetic == Select ||
                          ((node.arithmetic == And || node.arithmetic == Or) && node.type == ir::Scalar::Bool));
    const bool chooses = branch == always && selects && !in_loop(node) && graph_.choices.contains(inputs[0]);
    for (std::size_t i = 0; i < inputs.size(); ++i)
      need(inputs[i], chooses && i > 0 ? side(inputs[0], i == 1 && node.arithmetic != Or) : branch, branch);
  }

  int side(NodeId condition, bool taken) {
    const auto [entry, fresh] = sides_.try_emplace({condition, taken}, found_.all.size());
    if (fresh) found_.all.push_back({condition, taken});
    return entry->second;
  }

  const graph::Graph& graph_;
  const std::function<bool(NodeId)>& given_;
  int depth_;
  std::map<NodeId, Use, std::greater<>> uses_;
  std::map<std::pair<NodeId, bool>, int> sides_;
  Branches found_;
};

}  // namespace

std::span<const NodeId> inputs_of(const Node& node) {
  const std::span all(node.operands);
  return node.op == Op::At ? all.subspan(1) : node.op == Op::Report ? all.first(1) : all;
}

Branches find_branches(const graph::Graph& graph, const graph::Nodes& outputs, const std::function<bool(NodeId)>& given,
                       int depth) {
  if (!graph.optimisations.skip || graph.choices.empty()) return {};
  return BranchFinder(graph, given, depth).find(outputs);
}

}  // namespace oikos::lower
