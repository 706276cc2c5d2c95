#include "compiler/graph/start_order.h"

#include <algorithm>
#include <optional>
#include <set>
#include <unordered_map>

#include "compiler/graph/changes.h"

namespace oikos::graph {
namespace {

using model::Op;
using model::Role;

/// The entities whose rows an expression may sum. The world stands for the expression's own.
class Sweeps {
 public:
  void add(const model::Expr& expr, std::set<int>& entities) {
    if (expr.op == Op::Rows) entities.insert(expr.type.core().index);
    if (expr.op == Op::Among) entities.insert(model::world);
    const bool counts = expr.op == Op::Aggregate && expr.builtin == model::Builtin::Count && expr[0].op == Op::Rows;
    if (counts || expr.op == Op::AnyOne) return;
    for (const model::ExprPtr operand : expr.operands) {
      if (expr.op != Op::Call || operand != expr.operands.back()) {
        add(*operand, entities);
        continue;
      }
      if (!bodies_.contains(operand)) add(*operand, bodies_[operand]);
      entities.insert(bodies_[operand].begin(), bodies_[operand].end());
    }
  }

 private:
  std::unordered_map<model::ExprPtr, std::set<int>> bodies_;
};

int parent_of(const model::Model& model, int link) { return model.values[link].type.index; }

/// Empty if these homes would make some start value wait for itself.
std::optional<std::vector<int>> find_levels(const model::Model& model, const std::vector<std::set<int>>& swept,
                                            const std::vector<int>& homes) {
  const std::size_t count = model.values.size();
  std::vector<std::vector<int>> readers(count);
  std::vector<int> waiting(count);
  std::vector<int> ready;
  for (int value = 0; value < static_cast<int>(count); ++value) {
    const auto wait_for = [&](int other) {
      readers[other].push_back(value);
      ++waiting[value];
    };
    for (const model::Read& read : model.values[value].reads) wait_for(read.value);
    for (int entity : swept[value]) {
      for (; homes[entity] >= 0; entity = parent_of(model, homes[entity])) wait_for(homes[entity]);
    }
    if (waiting[value] == 0) ready.push_back(value);
  }
  std::vector<int> levels(count);
  for (std::size_t i = 0; i < ready.size(); ++i) {
    const int value = ready[i];
    for (const int reader : readers[value]) {
      levels[reader] = std::max(levels[reader], levels[value] + (model.values[value].stored() ? 1 : 0));
      if (--waiting[reader] == 0) ready.push_back(reader);
    }
  }
  return ready.size() == count ? std::optional(std::move(levels)) : std::nullopt;
}

/// The links that have a `many`, are never none and never change, in order of name. A grid's neighbours stay together.
std::vector<int> candidate_homes(const model::Model& model) {
  std::set<int> links;
  for (const model::Value& value : model.values) {
    if (value.role == Role::Many && model.values[value.target].type.is(model::Kind::Row)) links.insert(value.target);
  }
  for (const model::Value& value : model.values) {
    if (value.role == Role::Next) links.erase(value.target);
  }
  const model::Changes changes = find_changes(model, false);
  std::erase_if(links, [&](int link) {
    return disturbs(model, changes, link) || model.entities[model.values[link].entity].grid;
  });
  std::vector<int> sorted(links.begin(), links.end());
  std::ranges::sort(sorted, {}, [&](int link) { return model.full_name(model.values[link]); });
  return sorted;
}

}  // namespace

StartOrder order_start(const model::Model& model) {
  std::vector<std::set<int>> swept(model.values.size());
  Sweeps sweeps;
  for (std::size_t value = 0; value < swept.size(); ++value) {
    if (const model::ExprPtr definition = model.values[value].definition) sweeps.add(*definition, swept[value]);
    if (swept[value].contains(model::world)) swept[value].insert(model.values[value].entity);
  }
  StartOrder order{std::vector(model.entities.size(), -1), {}};
  order.levels = find_levels(model, swept, order.homes).value();
  for (const int link : candidate_homes(model)) {
    const int entity = model.values[link].entity;
    int root = parent_of(model, link);
    while (order.homes[root] >= 0) root = parent_of(model, order.homes[root]);
    if (order.homes[entity] >= 0 || root == entity) continue;
    order.homes[entity] = link;
    if (auto levels = find_levels(model, swept, order.homes)) {
      order.levels = std::move(*levels);
    } else {
      order.homes[entity] = -1;
    }
  }
  return order;
}

}  // namespace oikos::graph
