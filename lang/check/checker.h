// Checks one expression, or one function for one set of argument types. Its parts are in several files, named below.
#pragma once

#include <functional>
#include <span>
#include <tuple>

#include "lang/check/type_rules.h"
#include "lang/check/workspace.h"

namespace oikos::checking {

/// What an expression reads.
struct Footprint {
  std::vector<model::Read> reads;
  std::set<int> seen;
  std::optional<Span> outside;  ///< The first thing that a node could not see.
  bool may_compose = false;     ///< It may make texts, and put arrays within other values.
  ExprPtr composed = nullptr;   ///< The first that does.

  void add(model::Read read) {
    if (seen.insert(read.value).second) reads.push_back(read);
  }
};

/// What all checkers share. No checker recurses into another value: it notes the value as `pending`, carries on with
/// the error type, and is run again later.
struct Session {
  struct Specialisation {
    ExprPtr body;
    Footprint footprint;
  };
  /// For each parameter that is given: its number and type, and its value if it is a literal.
  using Signature = std::pair<int, std::vector<std::tuple<int, Type, std::optional<std::pair<std::int64_t, double>>>>>;

  Workspace& space;
  std::vector<int> pending{};
  std::map<Signature, Specialisation> calls{};
  std::map<Signature, Specialisation> provisional_calls{};  ///< These met a pending value.
  std::size_t misses = 0;
  std::unordered_map<ExprPtr, ExprPtr> as_ints{};
  int depth = 0;
  std::map<std::pair<int, std::vector<Type>>, int> exchanges{};
  std::vector<int> open_exchanges{};
  std::map<std::pair<Type, Type>, int> split_records{};
  std::map<std::pair<int, std::vector<Type>>, int> view_records{};
};

std::vector<Type> types_of(std::span<const ExprPtr> exprs);

class Checker {
 public:
  /// The type that a place wants, if that is known. It only guides: it picks a bundle's enum, or a `solve`'s unit.
  using Hint = const Type*;

  Checker(Session& session, const Scope& scope, Footprint& footprint, bool lenient = false)
      : session_(session), space_(session.space), scope_(scope), footprint_(footprint), lenient_(lenient) {}

  // expressions.cpp
  ExprPtr expression(const ast::Expr& expr, Hint hint = nullptr);
  ExprPtr make(Expr expr);
  ExprPtr key_literal(KeyChoice choice, Span span);
  /// Starts counting draws afresh under a name.
  void name_draws(std::string name);
  void alias(const ast::Name& name, ExprPtr value);
  /// Lets the name of this field mean the world's value of that name, if there is one.
  void hide(int field) { hidden_ = field; }
  Diagnostic& error(Code code, Span span, std::string message);

  // conversions.cpp
  /// Reports a value that does not fit.
  ExprPtr coerce(ExprPtr expr, const Type& to);
  ExprPtr convert(ExprPtr expr, const Type& to);
  /// Takes away one level of optional, as `op` says.
  ExprPtr unwrap(ExprPtr expr, Op op);
  /// These report a value, or the keys of a bundle, of another kind.
  ExprPtr numbers(ExprPtr expr);
  ExprPtr bools(ExprPtr expr);
  /// The join of their types, or of the `part` of each. Reports those that disagree.
  Type agree(const std::vector<ExprPtr>& exprs, Span span, const std::function<Type(const Type&)>& part = {});

  // names.cpp
  ExprPtr read(int value, ExprPtr row, Span span);
  /// Null while the value is pending.
  const Type* type_of(int value);

  // operators.cpp
  /// Each operand's leaves become the kind that it is paired with, and all take one shape.
  ExprPtr apply(Builtin builtin, Span span, const std::vector<std::pair<ExprPtr, Type>>& operands, const Type& result);
  ExprPtr arithmetic(ast::BinaryOp op, ExprPtr left, ExprPtr right, Span span);

  // calls.cpp
  /// Finds the mistakes that a function has whatever its arguments are.
  void check_function(int function);

  // rows.cpp
  /// An array with a record for each row that `rows for` makes.
  ExprPtr list_rows(int entity, std::span<const ast::ForClause> clauses, Span span);

  // attempts.cpp
  ExprPtr decide(const ast::Rule& rule, Span span);

  // views.cpp
  /// The view as it is asked for from outside. Its result has failed if it has errors.
  model::View view(int function);

 private:
  friend class StepChecker;

  struct Local {
    std::string name;
    ExprPtr value;
    bool unsure = false;  ///< It may not have been bound when the present step runs.
  };
  /// Undoes the bindings and narrowings made while it lives.
  class Nested {
   public:
    explicit Nested(Checker& checker)
        : checker_(checker), locals_(checker.locals_.size()), present_(checker.present_.size()) {}
    Nested(const Nested&) = delete;
    ~Nested() {
      checker_.locals_.resize(locals_);
      checker_.present_.resize(present_);
    }

   private:
    Checker& checker_;
    std::size_t locals_, present_;
  };
  /// `.name`, `?.name` or `[index]`; `span` covers the path up to it.
  struct Access {
    Span span;
    const ast::Member* member = nullptr;
    const ast::Expr* index = nullptr;
  };
  using Path = std::span<const Access>;
  using Arguments = std::vector<const ast::Expr*>;
  using Body = std::function<ExprPtr(ExprPtr)>;

  // expressions.cpp
  ExprPtr invalid(Span span) { return make({.span = span}); }
  ExprPtr literal(Type type, std::int64_t value, Span span);
  ExprPtr bind(const std::string& name, const Type& type, Span span);
  ExprPtr let(ExprPtr value, const std::string& name, Span span, const Body& body);
  std::uint64_t next_draw();
  ExprPtr choose(ExprPtr condition, ExprPtr then, ExprPtr otherwise, Span span);
  ExprPtr conditional(const ast::If& node, Span span, Hint hint);
  ExprPtr match(const ast::Match& node, Span span, Hint hint);
  void check_complete(const Type& subject, const std::vector<ExprPtr>& patterns, Span span);
  /// Notes the optionals that are present when `condition` is `holds`.
  void assume(ExprPtr condition, bool holds);
  ExprPtr narrow(ExprPtr expr);

  // conversions.cpp
  ExprPtr as_int(ExprPtr expr);
  /// Reports an optional, except in a test.
  ExprPtr required(ExprPtr expr);
  ExprPtr mismatch(ExprPtr expr, std::string_view wanted);
  ExprPtr single(ExprPtr expr);
  ExprPtr plain(ExprPtr expr, std::string_view function);
  ExprPtr cast(const ast::Cast& node, Span span);

  // names.cpp
  ExprPtr path(const ast::Expr& expr);
  ExprPtr named(const ast::Name& name, Path rest);
  ExprPtr global(const ast::Name& name, const Symbol& symbol, Path rest);
  void report_unknown(const ast::Name& name);
  [[nodiscard]] std::vector<std::string> visible_names() const;
  bool reach_outside(const ast::Name& name);
  ExprPtr self(Span span);
  ExprPtr follow(ExprPtr object, Path rest);
  ExprPtr follow_optional(ExprPtr object, Path rest);
  ExprPtr follow_row(ExprPtr row, Path rest);
  ExprPtr follow_instance(const Instance& instance, ExprPtr row, Span span, Path rest);
  ExprPtr field(ExprPtr record, const Access& access);
  ExprPtr key(int keys, const Access& access);

  // rows.cpp
  /// `indices` are what stands in the brackets of `Route[a, b]`.
  ExprPtr find_row(int entity, Path indices);
  ExprPtr find_by(int entity, const std::vector<ExprPtr>& given, Span span);
  ExprPtr key_field(int field, ExprPtr given, Span span);
  ExprPtr row_source(const ast::ForClause& clause);

  // grids.cpp
  ExprPtr find_cell(int entity, const std::vector<ExprPtr>& given, Span span);
  ExprPtr cell_method(ExprPtr cell, const ast::Call& method, Span span);

  // operators.cpp
  ExprPtr unary(const ast::Unary& node, Span span, Hint hint);
  ExprPtr binary(const ast::Binary& node, Span span, Hint hint);
  std::pair<ExprPtr, ExprPtr> operands(const ast::Expr& left, const ast::Expr& right, Hint hint, bool same_unit);
  /// For an operation whose operands and result share a unit.
  ExprPtr apply_alike(Builtin builtin, Span span, std::vector<ExprPtr> operands);
  ExprPtr negation(ExprPtr operand, Span span);
  ExprPtr power(ExprPtr base, ExprPtr exponent, Span span);
  ExprPtr equal(ExprPtr left, ExprPtr right, Span span);
  ExprPtr present(ExprPtr value, Span span);
  ExprPtr coalesce(const ast::Binary& node, Span span, Hint hint);

  // collections.cpp
  ExprPtr bundle(const ast::BundleLiteral& node, Span span, Hint hint);
  std::optional<int> find_keys(const ast::BundleLiteral& node, Span span, Hint hint);
  ExprPtr build_bundle(const ast::BundleBuilder& node, Span span, Hint hint);
  /// Reports an array.
  ExprPtr element(const ast::Expr& expr, Hint hint);
  ExprPtr not_array(ExprPtr value);
  ExprPtr array(const ast::ArrayLiteral& node, Span span, Hint hint);
  ExprPtr one(ExprPtr element);
  ExprPtr each(ExprPtr array, const std::string& name, Span span, const Body& body);
  ExprPtr iterable(const ast::ForClause& clause);
  ExprPtr generate(std::span<const ast::ForClause> clauses, Span span, const std::function<ExprPtr()>& innermost,
                   ExprPtr (Checker::*source)(const ast::ForClause&) = &Checker::iterable);
  ExprPtr generator(const ast::Generator& node, Span span, Hint hint);

  // searches.cpp
  ExprPtr fold(const ast::Fold& node, Span span, Hint hint);
  ExprPtr fold_clauses(const ast::Fold& node, std::size_t clause, ExprPtr start, Type& next_type, Span span);
  ExprPtr solve(const ast::Solve& node, Span span, Hint hint);

  // calls.cpp
  ExprPtr call(const ast::Call& node, Span span, Hint hint);
  /// One for each name; null for one that is left out, which only those marked `optional` may be.
  std::optional<Arguments> arrange(const ast::Call& node, const std::vector<std::string>& names,
                                   const std::vector<bool>& optional = {});
  std::optional<Arguments> arrange(const ast::Call& node, const std::vector<ast::Binding>& parameters);
  ExprPtr default_value(const ast::Binding& binding, Hint hint);
  ExprPtr construct(int record, const ast::Call& node, Span span);
  ExprPtr call_function(int function, const ast::Call& node, Span span);
  ExprPtr call_with(const Session::Specialisation& callee, std::vector<ExprPtr> operands, Span span);
  const Session::Specialisation& specialise(int function, const std::vector<ExprPtr>& arguments, Span span);
  ExprPtr function_body(const ast::FnDecl& function, const std::vector<ExprPtr>& arguments);

  // attempts.cpp
  std::optional<std::vector<ExprPtr>> exchange_arguments(int name, const ast::Call& call);
  ExprPtr can(const ast::Call& call, Span span);
  ExprPtr can_go_on(std::span<const ast::Step> steps, Span span);

  // views.cpp
  ExprPtr interpolate(const ast::Interpolation& node, Span span);
  ExprPtr shown(ExprPtr value);
  /// Notes something that only a view may do, or reports it and gives false. It may be within a `call`.
  bool compose(ExprPtr expr, const ast::Call* call = nullptr);
  ExprPtr outs(int function);
  ExprPtr take_arguments(int function, std::vector<ExprPtr> arguments, std::size_t input);

  // builtins.cpp
  static std::vector<std::string> builtin_names();
  /// Null if there is none of that name.
  ExprPtr call_builtin(const ast::Call& node, Span span, Hint hint);
  ExprPtr scalar_builtin(Builtin builtin, std::string_view name, std::vector<ExprPtr> operands, Span span);
  ExprPtr draw(Builtin builtin, std::string_view name, std::vector<ExprPtr> operands, Span span);
  /// Whether this is within a function or a node that has a parameter or port with no type.
  [[nodiscard]] bool is_generic() const;
  ExprPtr aggregate(Builtin builtin, const Arguments& arguments, Span span, Hint hint);
  ExprPtr choice(Builtin builtin, const Arguments& arguments, Span span);

  // divisions.cpp
  ExprPtr division(Builtin builtin, const ast::Call& node, Span span, Hint hint);
  [[nodiscard]] bool is_among_rows(Builtin builtin, const ast::Call& node);
  ExprPtr among_rows(Builtin builtin, const ast::Call& node, Span span, Hint hint);
  ExprPtr over_keys(Builtin builtin, const ast::Call& node, Span span, Hint hint);
  ExprPtr split(const ast::Call& node, Span span);
  ExprPtr all_numbers(ExprPtr expr);
  /// The types of the amount and of the wants or weights.
  std::pair<Type, Type> division_types(Builtin builtin, ExprPtr amount, ExprPtr wants, Span span, Hint hint);

  Session& session_;
  Workspace& space_;
  const Scope& scope_;
  Footprint& footprint_;
  bool lenient_;
  int hidden_ = -1;
  std::vector<Local> locals_;
  std::vector<ExprPtr> present_;  ///< Null where a step has spoilt one.
  std::string draw_name_;
  int draws_ = 0;

  // Within a function
  Checker* caller_ = nullptr;
  int function_ = -1;
  int asks_ = -1;  ///< Or within `can` of this exchange.
  Span called_at_{};
};

}  // namespace oikos::checking
