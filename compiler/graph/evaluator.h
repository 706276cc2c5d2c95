// Turns a model's expressions into nodes. Its parts are in several files, named below.
#pragma once

#include <functional>
#include <memory>

#include "compiler/graph/layout.h"
#include "compiler/graph/operations.h"

namespace oikos::graph {

/// Which turn of its loops a draw is in: the part that is known now, and the part known only when it runs.
struct Turn {
  std::uint64_t salt = 0;
  Nodes items{};
};

Turn operator+(const Turn& outer, const Turn& inner);

struct Part;
/// An array is never stored. It is a recipe, which each aggregate turns into loops of its own.
using Array = std::vector<Part>;

struct Val {
  Scalars scalars{};
  std::shared_ptr<const Array> array{};
};

struct Loop {
  Source source;
  std::function<Array(NodeId item)> each;  ///< The elements for one Item.
};

/// One element or a loop of them, which count only where `keep` holds.
struct Part {
  Scalar keep;
  Turn turn;
  Val element{};
  std::shared_ptr<const Loop> loop{};
};

struct Environment {
  struct Binding {
    int local;
    Val value;
    std::shared_ptr<const Binding> outer;
  };

  int entity;
  NodeId self;
  Turn turn;
  Nodes reached{};            ///< The conditions under which this is evaluated.
  std::size_t inherited = 0;  ///< The first so many of those are not its own, but those of whatever reads its array.
  std::shared_ptr<const Binding> locals{};

  [[nodiscard]] Environment with(int local, Val value) const;
  [[nodiscard]] Environment given(NodeId condition) const;
  [[nodiscard]] Environment within(const Part& part) const;
};

class Evaluator {
 public:
  using Expr = model::Expr;
  using Env = Environment;
  struct State {
    Nodes values;
    NodeId fault;
  };
  using Step = std::function<Scalars(const Nodes& state, const Val& element, const Env& env)>;

  /// In the flow each value reports its own faults. To a `live` evaluator, for commands, they pass to its readers.
  Evaluator(const model::Model& model, const Layout& layout, Operations& operations, bool live);

  // values.cpp
  /// A computed value, for its own row. Unless this is live, all that it reads must have been defined.
  Scalars define(int index);
  [[nodiscard]] const Scalars& defined(int value) const { return *computed_[value]; }
  /// `birth` is the turn of the attempt that spawns the row, if one does.
  Scalars start_value(int index, NodeId row, const Turn& birth = {});
  Env start_of(const model::Value& value, NodeId row);
  /// The place in a delay's ring that is `ahead` of this tick's.
  std::optional<NodeId> ring_index(const Keys& keys, int ahead);
  /// So that faults are ranked afresh.
  void forget_calls() { calls_.clear(); }

  /// Whether a command has removed the row.
  NodeId dead(int table, NodeId row);

  std::map<NodeId, int> living;  ///< Rows that are known not to be dead at this step, and their tables.

  // evaluate.cpp
  Val evaluate(const Expr& expr, const Env& env);
  Scalars scalars(const Expr& expr, const Env& env);
  Scalars zero(const model::Type& type);
  NodeId draw_key(const Env& env, std::uint64_t salt);

  // listing.cpp
  /// For the Rows of a `rows for`: their number, or more than rt::max_rows; and what writes them, once there is room.
  std::pair<NodeId, Scalar> list_rows(int index);

  // arrays.cpp
  /// If it `skips`, a loop takes no turn where it is not reached.
  State fold(const Array& parts, const Env& env, State state, const Step& step, bool skips = false);
  Scalars with_fault(const State& state);

  // composing.cpp
  /// The number of a new array of these scalars.
  Scalar seal(const Scalars& scalars);
  /// The scalars of a value that lies at `first` in such an array.
  Scalars items(NodeId array, NodeId first, const model::Type& type);
  /// From now on such arrays may outlast ticks, which move rows, or may not.
  void hold_rows_by_id(bool by_id) { rows_by_id_ = by_id; }

 private:
  friend class Divisions;
  friend class Grid;

  struct Window {
    std::size_t first, count;
  };
  struct Reduction {
    ir::Arithmetic op;
    NodeId identity;
  };
  using Terms = std::function<Scalars(const Scalars& element)>;

  /// While a recursion is being defined: the row that its loop is at, and where its values are put.
  struct Climb {
    int recursion;
    NodeId row, turn;
    std::map<int, int> columns{};  ///< By value. The last key of each is its fault.
    std::map<int, Scalars> here{};
  };

  // recursions.cpp
  void define_recursion(int number);
  Scalars read_recursive(int value, NodeId row, NodeId turn);

  // values.cpp
  Scalars work_out(int index, NodeId row);
  void define_for_commands(int value);
  Scalar row_of(const Expr& read, const Env& env);
  Scalars read(const Expr& expr, const Env& env, Window window);

  // evaluate.cpp
  Scalar scalar(const Expr& expr, const Env& env) { return scalars(expr, env)[0]; }
  /// Some of its scalars, without the work of the others where that can be saved.
  Scalars slice(const Expr& expr, const Env& env, Window window);
  Scalars key(const Expr& expr, const Env& env, Window window);
  Val call(const Expr& expr, const Env& env);
  void convert(std::span<const Scalar> value, const model::Type& from, const model::Type& to, Scalars& result);
  Scalars apply(const Expr& expr, const Env& env);
  NodeId equal(const model::Type& type, std::span<const Scalar> a, std::span<const Scalar> b);
  NodeId narrowing(NodeId condition);
  void note_narrowing(model::Builtin builtin, NodeId result, NodeId a, NodeId b);
  Scalars branch(const Expr& expr, const Env& env);
  Scalars open_optional(const Expr& expr, const Env& env);
  Scalars find(const Expr& expr, const Env& env);
  Scalar find_key(const Expr& expr, const Env& env);
  Scalars conserved(const Expr& expr, const Env& env);
  NodeId magnitude(NodeId value, int depth);
  [[nodiscard]] std::size_t size(const model::Type& type) const { return model_.size(type); }

  // arrays.cpp
  Array array(const Expr& expr, const Env& env);
  Array rows(const Source& source, Scalar keep);
  Array converted(const Array& parts, const model::Type& from, const model::Type& to, const Env& env);
  /// Whether a loop is `wanted` and is reached, as far as is known without tying it to more loops than it and `input`
  /// are in.
  NodeId reached(NodeId wanted, NodeId input, const Env& env);
  Array range(const Expr& expr, const Env& env);
  Array only(Array parts, Scalar keep, const Turn& turn = {});
  Array flat_map(const Array& parts, const Env& env, const std::function<Array(const Val&, const Env&)>& map);
  State fold_loop(const Loop& loop, const Env& env, const Nodes& start, const Step& step, bool skips = false);
  State reduce(const Array& parts, const std::vector<Reduction>& reductions, const Terms& terms);

  // composing.cpp
  NodeId reached(const Env& env);
  /// That chain where `env` is reached, and elsewhere one that makes nothing.
  NodeId if_reached(NodeId chain, const Env& env);
  NodeId compose(rt::Service service, NodeId a, std::optional<NodeId> b = {}, std::int64_t tag = 0);
  Scalar format(const Expr& expr, const Env& env);
  Scalars finite(Scalars value, const model::Type& type, Span span);
  [[nodiscard]] bool held_by_id(const Leaf& leaf) const;
  /// An array within another value is one scalar. These two go from the recipe to that, and back.
  Scalar box(const Array& parts, const model::Type& element, const Env& env);
  Array unbox(Scalar array, const model::Type& element);

  // aggregates.cpp
  Scalars aggregate(const Expr& expr, const Env& env);
  Scalars lifted(Scalars results);
  Scalar count(const Array& parts);
  Scalars sum(const Array& parts, const model::Type& element, Span span);
  Scalars extreme(const Array& parts, const model::Type& element, bool least);

  Scalars best(const Array& parts, const Expr& expr, const Env& env);
  Scalars pick(const Array& parts, const Expr& expr, const Env& env);

  Scalars any_one(const Expr& expr, const Env& env);

  Scalars maybe(Scalar present, Scalars value, const model::Type& type);

  // listing.cpp
  NodeId count_rows(const Array& parts);
  NodeId count_rows(const Part& part);

  // lists.cpp
  /// A list that the runtime has put in order, and the number of records that were written to it.
  struct List {
    NodeId list, count, fault;
  };
  /// Writes to the list, and gives the index after what it wrote. Its result is the argument of the service.
  using Filler = std::function<Scalar(NodeId list, NodeId& index)>;
  List make_list(rt::Service service, rt::Form form, const Filler& fill);
  /// Gives the index that is `width` further on.
  NodeId write_cells(NodeId list, NodeId index, int width, const Scalars& cells);
  /// Writes the scalars of each element, `width` cells apart, and gives their fault.
  NodeId write_all(NodeId list, NodeId& index, int width, const Array& parts, const Terms& terms);
  NodeId cell_of(NodeId list, int width, NodeId record, int cell, ir::Scalar type = ir::Scalar::Int);
  Scalar quantile(const Array& parts, std::size_t key, Scalar fraction, Span span);
  Array top(const Expr& expr, const Env& env);

  // solve.cpp
  /// Narrows (low, high], where `holds` is false at one end and true at the other, until they are neighbours.
  State bisect(NodeId low, NodeId high, const std::function<NodeId(NodeId)>& holds);
  Scalar solve(const Expr& expr, const Env& env);

  const model::Model& model_;
  const Layout& layout_;
  Operations& op_;
  Graph& graph_;
  bool live_;
  bool rows_by_id_ = false;
  std::vector<std::optional<Scalars>> computed_;
  std::vector<int> positions_;  ///< Of each value in the model's order.
  std::map<std::pair<const Expr*, Nodes>, Val> calls_;
  std::map<std::pair<NodeId, int>, NodeId> magnitudes_;
  /// By condition: whether all the optionals that it narrows are present.
  std::unordered_map<NodeId, NodeId> narrowings_;
  std::optional<Climb> climb_;
  int depth_;
  std::size_t steps_ = 0;
};

}  // namespace oikos::graph
