// Nodes, each made once however often it is asked for, and simplified as it is made.
#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "compiler/graph/node.h"
#include "compiler/graph/optimisations.h"
#include "compiler/graph/schema.h"
#include "compiler/lower/math/math.h"

namespace oikos::graph {

inline constexpr std::size_t max_nodes = 5'000'000;

/// Thrown when a model goes past a limit.
struct TooLarge {
  std::string reason;
};

/// Thrown when an expression stands where it has no meaning.
struct Misplaced {
  Span span;
  std::string reason, hint;
};

/// What the code must be ready for. The JIT knows its run, and leaves out the tests for the rest.
struct Uses {
  bool ledger = true;
  bool load = true;      ///< After it, any table's ids may have gaps.
  bool certain = false;  ///< These are the run's own, and not just possible.
};

/// The positions that a loop goes through.
struct Source {
  Walk walk;
  int subject;
  NodeId first, end;
};

class Graph {
 public:
  Graph(const Sources& sources, const Optimisations& optimisations) : schema(sources), optimisations(optimisations) {}

  const Node& operator[](NodeId id) const { return nodes_[static_cast<std::size_t>(id)]; }
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] std::optional<std::int64_t> bits(NodeId id) const;
  /// The table that a loop goes through; the world's if it only counts.
  [[nodiscard]] int table_of(Walk walk, int subject) const;
  /// The row whose parent in `group` this is, if it is one.
  [[nodiscard]] std::optional<NodeId> child_of(NodeId parent, int group) const;

  /// Whether this is the number of a list, which must be copied if it is to be stored.
  [[nodiscard]] bool is_list(NodeId id) const;

  // graph.cpp
  NodeId make(Node node);
  NodeId constant(ir::Scalar type, std::int64_t bits) { return make({Op::Constant, type, {}, bits}); }
  NodeId integer(std::int64_t value) { return constant(ir::Scalar::Int, value); }
  NodeId boolean(bool value) { return constant(ir::Scalar::Bool, value ? 1 : 0); }
  NodeId real(double value);
  NodeId cell(int number) { return make({Op::Cell, ir::Scalar::Int, {}, number}); }
  NodeId compute(ir::Arithmetic op, Nodes operands);
  NodeId select(NodeId condition, NodeId a, NodeId b) { return compute(ir::Arithmetic::Select, {condition, a, b}); }
  /// Notes bounds that the node has wherever it is used, and that its operands do not show.
  NodeId within(NodeId id, Bounds bounds);
  NodeId math(lower::MathFunction function, ir::Scalar type, Nodes operands);
  NodeId lookup(std::vector<double> table, NodeId index);

  // rows.cpp
  NodeId row(int table);
  NodeId slot(int table, NodeId handle);
  NodeId handle(int table, NodeId slot);
  NodeId id(int table, NodeId slot);
  /// Whether a command has removed the row.
  NodeId dead(int table, NodeId slot);
  NodeId ask(rt::Service service, int subject, Nodes operands);
  NodeId load(ir::Scalar type, Keys keys, NodeId row, std::optional<NodeId> index = {});
  NodeId store(Keys keys, NodeId value, std::optional<NodeId> index = {});
  /// What a value of some table is at another row of that table.
  NodeId at(NodeId value, NodeId row);
  /// The same, worked out there and then. Only for a small value with no loops.
  NodeId substitute(NodeId value, NodeId row);
  /// This row's output from a service that takes the `input` of all rows at once.
  NodeId among_all(rt::Service service, int table, std::int64_t argument, Nodes input);
  int add_derived_column(std::string name, int table, int keys);
  /// options[index]
  NodeId pick(const Nodes& options, NodeId index);

  // loops.cpp
  Source all_rows(int table);
  Source members(int group, NodeId parent);
  NodeId item(int depth);
  NodeId carried(int depth, std::size_t place, ir::Scalar type);
  NodeId reduce(ir::Arithmetic op, const Source& source, int depth, NodeId identity, NodeId term);
  Nodes iterate(const Source& source, int depth, NodeId condition, const Nodes& starts, const Nodes& nexts);

  // lift.cpp
  Nodes lift(Nodes results);

  Schema schema;
  Optimisations optimisations;
  Uses uses;
  std::vector<std::vector<double>> data;
  std::set<NodeId> choices;        ///< The conditions of `if`s and rules, as opposed to those of faults.
  std::vector<int> sum_groups;     ///< For each entity: the group by which all its rows are summed, or -1.
  std::optional<NodeId> tick_key;  ///< The seed and the tick. Each draw's name is mixed into it.
  int searches = 0;                ///< The `solve`s that nodes are now being made for, which work them out many times.
  bool live = false;               ///< Nodes are now being made for commands, which ask about one row at a time.
  bool viewing = false;            ///< And for a view. What that asks about one row is not worth a cache.

 private:
  void derive(Node& node) const;
  NodeId hoisted(Node node);
  [[nodiscard]] bool asked_once(NodeId row) const { return viewing && (*this)[row].free == 1U << procedure_depth; }
  [[nodiscard]] bool fixed_through_link(NodeId value) const;

  std::optional<NodeId> pick_stored(const Nodes& options, NodeId index);
  int blocks_of(int table);

  std::deque<Node> nodes_;
  std::unordered_multimap<std::uint64_t, NodeId> by_hash_;
  std::map<std::vector<double>, int> data_numbers_;
  std::map<std::tuple<rt::Service, std::int64_t, NodeId>, int> output_columns_;
};

std::string print(const Graph& graph, NodeId id);

}  // namespace oikos::graph
