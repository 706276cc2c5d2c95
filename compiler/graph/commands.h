// Turns rules, scripts and views into procedures, with the exchanges that they attempt written out in place.
// Its parts are in several files, named below.
#pragma once

#include "compiler/graph/effects.h"
#include "compiler/graph/procedure.h"

namespace oikos::graph {

class CommandWriter {
 public:
  CommandWriter(const model::Model& model, Layout& layout, Graph& graph);

  // scripts.cpp
  Procedure rule(const model::Rule& rule, const std::vector<Decision>& decisions);
  Procedure script(const model::Script& script);

  // views.cpp
  Procedure view(const model::View& view);

 private:
  using Step = model::Step;
  using Steps = std::vector<Step>;
  using Env = Environment;
  using Is = Statement::Is;
  using Body = std::function<void()>;
  using Living = std::map<NodeId, int>;

  /// Steps that happen whole or not at all. They are a loop of one turn, which a step that fails leaves.
  struct Region {
    NodeId outcome, cause, step;  ///< Locals, which say how it ended.
    /// Without it, each way out puts back the old values itself, which costs nothing when all goes well. The runtime
    /// then notes only what it does to rows, links and events.
    bool journal = false;
    bool noted = false;  ///< It is sure to have noted something by now.
    int at_step = 0;
    bool asserts = false;
    const Step* explained_by = nullptr;  ///< The outermost open step that has a message,
    const Env* explained_in = nullptr;   ///< and its names.
    Statements undo{};                   ///< Last first.
    Statements ledger{}, finish{};       ///< For when no step has failed.
  };
  /// Who is to blame for a fault, and is credited in the ledger.
  struct Actor {
    int table;
    NodeId row;
    int exchange;
  };
  /// One scalar of a target.
  struct Spot {
    Leaf leaf;
    Keys keys;
    NodeId row, index;
  };
  struct Ending {
    Region region;
    Val result;
  };

  // statements.cpp
  Procedure begin(std::string comment, bool script, const Body& body);
  NodeId local(ir::Scalar type, Bounds bounds = {});
  NodeId variable(NodeId first);
  void assign(Nodes locals, Nodes values);
  NodeId snapshot(NodeId value);
  /// Leaves the region if any has a fault.
  Nodes snapshot(const Scalars& scalars);
  [[nodiscard]] std::function<bool(const Leaf&)> held_by_id() const;
  Val hold(const Val& value, const model::Type& type);
  Val hold_array(const Array& array, const model::Type& element);
  Statement call_of(rt::Service service, Nodes operands = {});
  NodeId service(rt::Service service, Nodes operands = {});
  void nest(Is is, Nodes operands, const Body& body);
  void when(NodeId condition, const Body& body);
  void for_ledger(const Body& body);
  void break_out() { block_->push_back({Is::BreakUnless, {graph_.boolean(false)}}); }
  void count_to(NodeId end, const std::function<void(NodeId)>& body);
  void send(int parcel, const Scalars& value);
  NodeId is(NodeId outcome, rt::Outcome wanted);
  NodeId number(std::int64_t value) { return graph_.integer(value); }

  // attempts.cpp
  Region region(std::span<const Step> steps, const Body& body);
  [[nodiscard]] bool needs_journal(std::span<const Step> steps, std::int64_t& budget) const;
  /// A service that the journal notes.
  NodeId noted(rt::Service wanted, Nodes operands);
  /// One side of an `if`. It gives the rows that are known to be alive after it.
  Living side(NodeId taken, const Steps& steps, const Env& env);
  void verify();
  void leave(NodeId outcome, NodeId cause);
  void fault_at(NodeId site);
  void require(NodeId condition, Span span, const char* reason);
  NodeId explain(const Step& step, const Env& env);
  void require_rows(const Val& value, const model::Type& type, Span span);
  Env enter(const model::Exchange& exchange, const std::vector<Val>& arguments, const Turn& turn, Val& result);
  Ending attempt(const model::Exchange& exchange, const std::vector<Val>& arguments,
                 std::span<const model::ExprPtr> written, const Turn& turn);
  std::vector<Val> arguments(const Step& step, const Env& env);

  // steps.cpp
  void run(const Steps& steps, Env env);
  void run(const Step& step, Env& env);
  void perform(const Step& step, Env& env);
  void call(const Step& step, Env& env);
  std::pair<NodeId, std::function<Val(NodeId)>> snapshot_list(const model::Expr& list, const Env& env);
  void repeat(const Step& step, const Env& env);
  void set_out(const Step& step, const Env& env);

  // writes.cpp
  std::vector<Spot> locate(const model::Expr& target, const Env& env);
  void write(const Spot& spot, NodeId value, NodeId old);
  NodeId read(const Spot& spot);
  void transfer(const Step& step, const Env& env);
  void note_transfer(NodeId amount, const Spot* from, const Spot* to);
  void set(const Step& step, const Env& env);
  void set_link(int link, NodeId row, const Nodes& value, Span span);
  void spawn(const Step& step, Env& env);
  void initialise(int field, NodeId row, const Nodes& value, Span span);
  Nodes storable(const model::Expr& expr, const Env& env);

  // views.cpp
  Env take_arguments(const model::View& view);
  /// Holds a value in locals, and its faults too, which count only if it is used.
  Scalars keep(const Scalars& value);
  Val work_out(const model::Expr& expr, const Env& env);
  Val work_out_branch(const model::Expr& expr, const Env& env);

  // scripts.cpp
  void script_step(const Step& step, Env& env);
  void script_attempt(const Step& step, Env& env);

  const model::Model& model_;
  Layout& layout_;
  Graph& graph_;
  Schema& schema_;
  Operations op_;
  Evaluator evaluator_;
  std::set<int> guarded_;                 ///< The entities that have invariants.
  std::set<int> dependants_;              ///< Those that have a link that cascades.
  bool clears_guarded_ = false;           ///< A removal may clear a link that an invariant reads.
  std::vector<std::vector<int>> fields_;  ///< For each entity, in the order that they start.
  std::map<const Step*, std::pair<int, std::vector<int>>> messages_;  ///< A site, and the parcels that it shows.
  std::map<int, int> events_;                                         ///< A parcel for each record.
  std::map<std::tuple<int, int, int>, int> transfers_;
  std::map<std::pair<int, int>, int> guards_;
  int locals_ = 0;
  int lists_ = 0;

  // Where the next statement goes
  Procedure* procedure_ = nullptr;
  Statements* block_ = nullptr;
  Region* region_ = nullptr;
  Region* script_ = nullptr;  ///< The region of a whole script, which undoes nothing.
  Actor actor_{};
  const Val* result_ = nullptr;  ///< Of the innermost exchange. Null among a script's own steps.
  const model::Exchange* exchange_ = nullptr;
};

}  // namespace oikos::graph
