// The one lowering of nodes to IR. A value is a scalar until it meets something that differs from lane to lane.
#pragma once

#include <deque>
#include <unordered_map>

#include "compiler/lower/branches.h"
#include "compiler/lower/columns.h"
#include "compiler/schedule/schedule.h"

namespace oikos::lower {

using graph::NodeId;
using graph::Nodes;

/// The row that a kernel is at, or the turn that a loop is at, with the values known there.
struct Frame {
  int depth;  ///< 0 for the kernel's row; -1 for a block that binds nothing.
  Rows item;
  ir::Value mask;      ///< The lanes that count.
  int group = -1;      ///< All its rows belong to one parent in this group,
  ir::Value parent{};  ///< whose slot is this.
  std::vector<ir::Value> carried{};
  std::unordered_map<NodeId, std::vector<ir::Value>> known{};
  std::unordered_map<NodeId, ir::Value> faulted{};
};

/// What live kernels share.
struct Live {
  const schedule::Caches& caches;
  int first_kernel;  ///< That of the first cache.
};

class Emitter {
 public:
  Emitter(const graph::Graph& graph, const schedule::Plan& plan, ir::Module& module, ir::Builder& builder,
          const Live* live = nullptr)
      : graph_(graph), plan_(plan), module_(module), b_(builder), columns_(graph, builder, plan.when), live_(live) {}

  // kernel.cpp
  void write_kernel(int number);

  // live.cpp
  void write_cache(NodeId id);
  void write_procedure(const graph::Procedure& procedure);
  /// Leaves the work to the kernel `general` if a ledger is kept, or if a load has left gaps among ids.
  void write_usual(const graph::Procedure& procedure, int general);

 private:
  using Node = graph::Node;
  using Value = ir::Value;
  /// Opens the frame of some rows, and calls `add` in it. `count` is of the lanes that hold rows, if not all do.
  using Visit =
      std::function<void(Rows position, Value mask, std::optional<Value> count, const std::function<void()>& add)>;

  // kernel.cpp
  void write_row(Value slot, Value end, Frame frame, bool lanes);
  Value has_many_members(Value slot);
  void write_rows(Value first, Value end, const Frame& frame);
  void write_runs(Frame frame);
  void write_family(const Nodes& carries, const Frame& family);
  /// The slots of one parent's members, or of one block.
  std::pair<Value, Value> rows_under(int table, Value parent);

  // outputs.cpp. A `count` is of the lanes that hold rows; only that of `store` must be less than the width.
  std::vector<Write> prepare_outputs(std::optional<Value> count);
  void guard_outputs(const Nodes& outputs);
  Value alarm(Nodes faults, std::set<NodeId> reals);
  void add_writes(NodeId id, std::vector<Write>& writes);
  void fill(const Node& node, std::optional<Value> count);
  void store(const std::vector<Write>& writes, std::optional<Value> count);
  void store_up_to(const std::vector<Write>& writes, std::optional<Value> count);
  Value faulted(NodeId fault);
  Value site_of(NodeId fault);
  [[nodiscard]] bool computed_here(NodeId id) const;
  /// The first operand, if the node is that operation and is worked out here.
  [[nodiscard]] std::optional<NodeId> operand_of(NodeId id, ir::Arithmetic op) const;
  [[nodiscard]] std::optional<NodeId> tested_for_finite(NodeId condition) const;

  // live.cpp
  void write_keys(const graph::Statements& statements);
  void write_statement(const graph::Statement& statement);
  void write(graph::Keys keys, Value row, Value stored, std::optional<Value> index = {});
  Value service(rt::Service service, Value a, std::optional<Value> b = {}, std::optional<Value> c = {});
  [[nodiscard]] const schedule::Cache* cached(NodeId id) const;
  void refresh(const schedule::Cache& cache, Value row);
  /// The number of the column that holds every row's Pack, once it is up to date.
  Value column_of(NodeId pack);

  // values.cpp
  Value value(NodeId id);
  Value compute(NodeId id);
  void write_branch(Branch& branch);
  Value arithmetic(const Node& node);
  /// The group whose list a Load reads, if commands may have left it out of date.
  [[nodiscard]] std::optional<int> changing_group(const Node& load) const;
  void if_stale(int group, const std::function<void()>& body);
  Value headcount(int group, Value parent);
  Rows rows(NodeId id);
  std::optional<Value> known_parent(NodeId id);
  Value load(const Node& node);
  Value ask(const Node& node);
  Value from_cache(const schedule::Cache& cache, std::size_t place, ir::Scalar type, Value row);
  /// `usual`, unless the table's ids are not its handles.
  Value unless_sparse(int table, Value usual, const std::function<Value()>& otherwise);
  void list_rows(int table);
  Rows listed(int table, Rows positions);
  Rows slot_of(int table, Rows handles);
  Rows member_of(int group, Rows positions);
  [[nodiscard]] const std::vector<Value>* find(NodeId id) const;
  [[nodiscard]] const graph::Keys* kept_earlier(NodeId id) const;
  [[nodiscard]] bool clustered(int table) const;
  Frame& frame_at(int depth);
  /// Runs `body` with `frame` open, and gives the frame back.
  Frame within(Frame frame, const std::function<void()>& body);

  // loops.cpp
  /// Writes the loops that these nodes need, as few as can be.
  void write_loops(const Nodes& wanted);
  const Nodes& invariants(NodeId loop);
  Frame turn(const Node& loop, Rows position, Value mask);
  void iterate(const Nodes& loops);

  // lists.cpp
  void fill_list(NodeId loop);
  Value head_of(Value list);
  Value reserve(Value list, Value cells);
  Value write_cell(const Node& node);
  Value read_cell(NodeId list, Value index);
  /// What to store in `keys`: the value, or if that is a list, a copy which outlasts this row.
  Value lasting(Value stored, graph::Keys keys, const std::function<Value()>& stamp);

  // reductions.cpp
  void reduce(const Nodes& loops);
  void reduce_side_by_side(const Nodes& loops);
  /// The totals of Reduces or Carries over the same positions, which are taken `rows` at a time.
  std::map<NodeId, Value> sum_up(const Nodes& sums, Value first, Value end, int rows, const Visit& visit);

  const graph::Graph& graph_;
  const schedule::Plan& plan_;
  int kernel_ = 0;
  ir::Module& module_;
  ir::Builder& b_;
  Columns columns_;
  const Live* live_;
  std::optional<NodeId> own_cache_;
  Value version_{};  ///< Of all that this cache reads.
  std::unordered_map<NodeId, Value> variables_;
  Branches branches_;
  std::deque<Frame> frames_;
  std::unordered_map<NodeId, Nodes> invariants_;
};

}  // namespace oikos::lower
