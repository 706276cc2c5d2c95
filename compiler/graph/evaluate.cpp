// Everything but arrays and searches.
#include <fmt/format.h>

#include "compiler/graph/divisions.h"
#include "compiler/graph/grid.h"

namespace oikos::graph {
namespace {

using enum ir::Arithmetic;
using model::Builtin;
using model::Kind;
using Is = model::Op;

/// Most steps make a node, but a model that repeats itself can take many that make none.
constexpr std::size_t max_steps = 4 * max_nodes;
constexpr int max_term_depth = 200;
constexpr double conserve_tolerance = 1e-9;

std::span<const Scalar> piece(std::span<const Scalar> scalars, std::size_t index, std::size_t size) {
  return scalars.subspan(index * size, size);
}

void append(Scalars& to, std::span<const Scalar> from) { to.insert(to.end(), from.begin(), from.end()); }

const Val& local(const Environment& env, int number) {
  const Environment::Binding* binding = env.locals.get();
  while (binding->local != number) binding = binding->outer.get();
  return binding->value;
}

}  // namespace

Turn operator+(const Turn& outer, const Turn& inner) {
  Turn both{inner.salt == 0 ? outer.salt : model::salt_of(std::to_string(inner.salt), outer.salt), outer.items};
  both.items.insert(both.items.end(), inner.items.begin(), inner.items.end());
  return both;
}

Environment Environment::with(int local, Val value) const {
  Environment inner = *this;
  inner.locals = std::make_shared<const Binding>(Binding{local, std::move(value), locals});
  return inner;
}

Environment Environment::given(NodeId condition) const {
  Environment inner = *this;
  inner.reached.push_back(condition);
  return inner;
}

Environment Environment::within(const Part& part) const {
  Environment inner = given(part.keep.value);
  inner.turn = turn + part.turn;
  return inner;
}

Scalars Evaluator::zero(const model::Type& type) {
  Scalars zeros;
  for (const Leaf& leaf : leaves_of(model_, type)) zeros.push_back(op_.clean(graph_.constant(leaf.scalar(), 0)));
  return zeros;
}

NodeId Evaluator::draw_key(const Env& env, std::uint64_t salt) {
  Nodes salts{graph_.integer(static_cast<std::int64_t>((env.turn + Turn{salt}).salt >> 1U))};
  if (env.entity != model::world) salts.push_back(graph_.id(env.entity, env.self));
  salts.insert(salts.end(), env.turn.items.begin(), env.turn.items.end());
  NodeId key =
      graph_.math(lower::MathFunction::Mix, ir::Scalar::Int, {graph_.cell(rt::seed_cell), graph_.cell(rt::tick_cell)});
  graph_.tick_key = key;
  for (const NodeId part : salts) key = graph_.math(lower::MathFunction::Mix, ir::Scalar::Int, {key, part});
  return key;
}

Scalars Evaluator::key(const Expr& expr, const Env& env, Window window) {
  const Scalar chosen = scalar(expr[1], env);
  const std::size_t stride = size(expr.type);
  Scalars result;
  if (const auto known = graph_.bits(chosen.value)) {
    result = slice(expr[0], env, {*known * stride + window.first, window.count});
  } else {
    const Scalars bundle = scalars(expr[0], env);
    for (std::size_t i = window.first; i < window.first + window.count; ++i) {
      Nodes values;
      Nodes faults;
      for (std::size_t j = i; j < bundle.size(); j += stride) {
        values.push_back(bundle[j].value);
        faults.push_back(bundle[j].fault);
      }
      result.push_back({graph_.pick(values, chosen.value), graph_.pick(faults, chosen.value)});
    }
  }
  for (Scalar& part : result) part.fault = op_.worst(chosen.fault, part.fault);
  return result;
}

Scalars Evaluator::slice(const Expr& expr, const Env& env, Window window) {
  const auto cut = [&](const Scalars& all) {
    return Scalars(all.data() + window.first, all.data() + window.first + window.count);
  };
  switch (expr.op) {
    case Is::Local:
      return cut(local(env, expr.index).scalars);
    case Is::Read:
      return read(expr, env, window);
    case Is::Key:
      return key(expr, env, window);
    case Is::Field:
      for (int i = 0; i < expr.index; ++i) window.first += size(model_.records[expr[0].type.index].fields[i].type);
      return slice(expr[0], env, window);
    default:
      return cut(scalars(expr, env));
  }
}

// A function that draws nothing gives the same nodes for the same arguments, so it is gone through only once.
Val Evaluator::call(const Expr& expr, const Env& env) {
  const Expr& body = *expr.operands.back();
  Env inner = env;
  inner.turn = env.turn + Turn{expr.salt};
  Nodes signature = body.conditional ? env.reached : Nodes{};
  bool repeatable = !body.draws;
  for (int i = 0; i + 1 < std::ssize(expr.operands); ++i) {
    Val argument = evaluate(expr[i], env);
    repeatable &= !argument.array;
    for (const Scalar& part : argument.scalars) signature.insert(signature.end(), {part.value, part.fault});
    inner = inner.with(i, std::move(argument));
  }
  if (!repeatable) return evaluate(body, inner);
  const std::pair key(&body, std::move(signature));
  if (const auto found = calls_.find(key); found != calls_.end()) return found->second;
  return calls_[key] = evaluate(body, inner);
}

void Evaluator::convert(std::span<const Scalar> value, const model::Type& from, const model::Type& to,
                        Scalars& result) {
  if (to.is(Kind::Bundle)) {
    const bool keyed = from.is(Kind::Bundle) && from.index == to.index;
    for (int key = 0; key < model_.key_count(to); ++key) {
      convert(keyed ? piece(value, key, size(from.element())) : value, keyed ? from.element() : from, to.element(),
              result);
    }
  } else if (from.is(Kind::None)) {
    append(result, zero(to));
  } else if (to.is(Kind::Optional)) {
    const bool optional = from.is(Kind::Optional);
    result.push_back(optional ? value[0] : Scalar{graph_.boolean(true), op_.worst(value)});
    convert(value.subspan(optional ? 1 : 0), optional ? from.element() : from, to.element(), result);
  } else if (to.is(Kind::Array) && from != to) {
    const Env anywhere{model::world, graph_.integer(0), {}};
    const Array parts = converted(unbox(value[0], from.element()), from.element(), to.element(), anywhere);
    result.push_back(box(parts, to.element(), anywhere));
  } else if (from.is(Kind::Int) && to.is(Kind::Real)) {
    result.push_back({op_(ToReal, value[0].value), value[0].fault});
  } else {
    append(result, value);
  }
}

NodeId Evaluator::equal(const model::Type& type, std::span<const Scalar> a, std::span<const Scalar> b) {
  const std::vector<Leaf> leaves = leaves_of(model_, type);
  Nodes counts;
  NodeId all = graph_.boolean(true);
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    const int presence = leaves[i].presence;
    counts.push_back(presence < 0 ? graph_.boolean(true) : op_(And, counts[presence], a[presence].value));
    const NodeId same = leaves[i].scalar() == ir::Scalar::Bool ? op_(Not, op_(Xor, a[i].value, b[i].value))
                                                               : op_(Equal, a[i].value, b[i].value);
    all = op_(And, all, op_(Or, op_(Not, counts[i]), same));
  }
  return all;
}

Scalars Evaluator::apply(const Expr& expr, const Env& env) {
  const bool shortcut = (expr.builtin == Builtin::And || expr.builtin == Builtin::Or) && expr.type.is(Kind::Bool);
  std::vector<Scalars> operands;
  for (const model::ExprPtr operand : expr.operands) {
    if (!shortcut || operands.empty()) {
      operands.push_back(scalars(*operand, env));
    } else {
      const NodeId left = operands[0][0].value;
      graph_.choices.insert(left);
      operands.push_back(scalars(*operand, env.given(expr.builtin == Builtin::And ? left : op_(Not, left))));
    }
  }
  // State is never NaN, and on the right it needs no test for one.
  const bool extreme = expr.builtin == Builtin::Min || expr.builtin == Builtin::Max;
  if (extreme && expr[0].op == Is::Read && model_.values[expr[0].index].stored()) std::swap(operands[0], operands[1]);
  const std::vector<Leaf> leaves = expr.salt != 0 ? leaves_of(model_, expr.type) : std::vector<Leaf>{};
  Scalars result;
  for (std::size_t key = 0; key < size(expr.type); ++key) {
    if (expr.builtin == Builtin::Equal) {
      const model::Type& type = expr[0].type.leaf();
      const auto a = piece(operands[0], key, size(type));
      const auto b = piece(operands[1], key, size(type));
      result.push_back({equal(type, a, b), op_.worst(op_.worst(a), op_.worst(b))});
      continue;
    }
    Scalars of_key;
    for (const Scalars& operand : operands) of_key.push_back(operand[key]);
    result.push_back(
        expr.salt == 0
            ? op_.apply(expr.builtin, of_key, expr.span)
            : op_.draw(expr.builtin, draw_key(env, model::salt_of(leaves[key].suffix, expr.salt)), of_key, expr.span));
  }
  if (expr.type.is(Kind::Bool) && (shortcut || expr.builtin == Builtin::Not))
    note_narrowing(expr.builtin, result[0].value, operands.front()[0].value, operands.back()[0].value);
  return result;
}

NodeId Evaluator::narrowing(NodeId condition) {
  const auto found = narrowings_.find(condition);
  return found != narrowings_.end() ? found->second : graph_.boolean(true);
}

void Evaluator::note_narrowing(Builtin builtin, NodeId result, NodeId a, NodeId b) {
  if (narrowings_.empty() || graph_.bits(result)) return;
  const auto when = [&](NodeId operand) { return narrowing(builtin == Builtin::Or ? op_(Not, operand) : operand); };
  const NodeId present = op_(And, when(a), when(b));
  if (!graph_.bits(present)) narrowings_[builtin == Builtin::And ? result : op_(Not, result)] = present;
}

Scalars Evaluator::branch(const Expr& expr, const Env& env) {
  const Scalars conditions = scalars(expr[0], env);
  for (const Scalar& condition : conditions) graph_.choices.insert(condition.value);
  const bool single = conditions.size() == 1;
  const Scalars then = scalars(expr[1], single ? env.given(conditions[0].value) : env);
  const Scalars otherwise = scalars(expr[2], single ? env.given(op_(Not, conditions[0].value)) : env);
  Scalars result;
  for (std::size_t i = 0; i < then.size(); ++i) {
    result.push_back(op_.choose(conditions[i * conditions.size() / then.size()], then[i], otherwise[i]));
  }
  return result;
}

Scalars Evaluator::open_optional(const Expr& expr, const Env& env) {
  const Scalars optionals = scalars(expr[0], env);
  const std::size_t stride = size(expr[0].type.leaf());
  Scalars result;
  for (std::size_t first = 0; first < optionals.size(); first += stride) {
    const Scalar present = optionals[first];
    if (expr.op == Is::Present) {
      narrowings_[present.value] = present.value;
      result.push_back(present);
      continue;
    }
    NodeId fault = present.fault;
    if (expr.op == Is::Require)
      fault = op_.worst(fault, op_.fault_when(op_(Not, present.value), Cause::Absent, expr.span));
    for (std::size_t i = first + 1; i < first + stride; ++i)
      result.push_back({optionals[i].value, op_.worst(fault, optionals[i].fault)});
  }
  return result;
}

// The row's handle, or -1. A link that is none becomes the id -1, which no row has.
Scalar Evaluator::find_key(const Expr& expr, const Env& env) {
  const int table = expr.type.element().index;
  NodeId fault = op_.no_fault;
  Nodes key;
  for (const model::ExprPtr field : expr.operands) {
    const Scalars given = scalars(*field, env);
    const model::Type& type = field->type.core();
    const NodeId number =
        type.is(Kind::Row) ? graph_.id(type.index, given.back().value) : op_.to_bits(given.back().value);
    if (key.size() == 2) key = {graph_.ask(rt::Service::FindPrefix, table, key)};
    key.push_back(given.size() > 1 ? graph_.select(given[0].value, number, graph_.integer(-1)) : number);
    fault = op_.worst(fault, op_.worst(given));
  }
  return {graph_.ask(rt::Service::FindKey, table, key), fault};
}

Scalars Evaluator::find(const Expr& expr, const Env& env) {
  const model::Type& type = expr.type.element();
  auto [number, fault] = expr.op == Is::Find ? find_key(expr, env) : scalar(expr[0], env);
  NodeId found = op_(LessEqual, graph_.integer(0), number);
  if (type.is(Kind::Row)) {
    if (expr.op == Is::Nth) number = graph_.ask(rt::Service::FindId, type.index, {number});
    found = op_(LessEqual, graph_.integer(0), number);
  } else {
    found = op_(And, found, op_(Less, number, graph_.integer(model_.key_count(type))));
  }
  number = graph_.select(found, number, graph_.integer(0));
  return {{found, fault}, {type.is(Kind::Row) ? graph_.slot(type.index, number) : number, fault}};
}

// The sum of the sizes of a sum's terms: its rounding error grows with that, however much of it cancels.
NodeId Evaluator::magnitude(NodeId value, int depth) {
  if (const auto found = magnitudes_.find({value, depth}); found != magnitudes_.end()) return found->second;
  Node node = graph_[value];
  const auto widen = [&](std::size_t operand) {
    node.operands[operand] = magnitude(node.operands[operand], depth + 1);
  };
  const bool adds = node.arithmetic == Add || node.arithmetic == Subtract;
  if (depth < max_term_depth && node.op == Op::At && node.operands.size() == 2) {
    widen(0);
  } else if (depth < max_term_depth && node.op == Op::Reduce && adds) {
    widen(3);
  } else if (depth < max_term_depth && node.op == Op::Compute && (adds || node.arithmetic == Select)) {
    widen(node.operands.size() - 1);
    widen(node.operands.size() - 2);
    if (adds) node.arithmetic = Add;
  } else {
    node = {.op = Op::Compute, .type = ir::Scalar::Real, .operands = {value}, .arithmetic = Abs};
  }
  return magnitudes_[{value, depth}] = graph_.make(std::move(node));
}

Scalars Evaluator::conserved(const Expr& expr, const Env& env) {
  const Scalars firsts = scalars(expr[1], env);
  Scalars result;
  for (const Scalar& amount : scalars(expr[0], env)) {
    const NodeId first = firsts[result.size()].value;
    if (expr[0].type.leaf().is(Kind::Int)) {
      result.push_back(op_.clean(op_(Equal, amount.value, first)));
      continue;
    }
    const NodeId allowed =
        op_(Multiply, graph_.real(conserve_tolerance), op_(Max, magnitude(amount.value, 0), op_(Abs, first)));
    const NodeId change = op_(Abs, op_(Subtract, amount.value, first));
    result.push_back(op_.clean(op_(And, op_(LessEqual, change, allowed), op_.finite(change))));
  }
  return result;
}

Val Evaluator::evaluate(const Expr& expr, const Env& env) {
  if (expr.op == Is::Local) {
    const Val& value = local(env, expr.index);
    if (value.array || !expr.type.is(Kind::Array)) return value;
    return {.array = std::make_shared<const Array>(unbox(value.scalars[0], expr.type.element()))};
  }
  if (expr.op == Is::Let) return evaluate(expr[1], env.with(expr.index, evaluate(expr[0], env)));
  if (expr.op == Is::Call) return call(expr, env);
  if (expr.op == Is::Shared) {
    Env named = env;
    named.turn = {expr.salt};
    return evaluate(expr[0], named);
  }
  if (expr.type.is(Kind::Array)) return {.array = std::make_shared<const Array>(array(expr, env))};
  return {scalars(expr, env)};
}

Scalars Evaluator::scalars(const Expr& expr, const Env& env) {
  steps_ += size(expr.type);
  if (steps_ > max_steps) throw TooLarge{fmt::format("the model comes to more than {} operations", max_nodes)};
  if (expr.type.is(Kind::Array)) return {box(array(expr, env), expr.type.element(), env)};
  Scalars result;
  switch (expr.op) {
    case Is::Literal:
      if (expr.type.is(Kind::Real)) return {op_.clean(graph_.real(expr.real))};
      return {op_.clean(graph_.constant(expr.type.is(Kind::Bool) ? ir::Scalar::Bool : ir::Scalar::Int, expr.integer))};
    case Is::Zero:
      return zero(expr.type);
    case Is::Self:
      return {op_.clean(env.self)};
    case Is::Tick:
      return {op_.clean(graph_.cell(rt::tick_cell))};
    case Is::Id:
      result = scalars(expr[0], env);
      return {{graph_.id(expr[0].type.index, result[0].value), result[0].fault}};
    case Is::Alive:
      result = scalars(expr[0], env);
      if (!live_) return {{graph_.boolean(true), result[0].fault}};
      return {{op_(Not, graph_.dead(expr[0].type.index, result[0].value)), result[0].fault}};
    case Is::Read:
    case Is::Key:
    case Is::Field:
      return slice(expr, env, {0, size(expr.type)});
    case Is::Curve:
      for (const Scalar& x : scalars(expr[0], env))
        result.push_back({op_.curve(model_.curves[expr.index], x.value), x.fault});
      return result;
    case Is::Convert:
      convert(scalars(expr[0], env), expr[0].type, expr.type, result);
      return result;
    case Is::Apply:
      return apply(expr, env);
    case Is::If:
      return branch(expr, env);
    case Is::Present:
    case Is::Unwrap:
    case Is::Require:
      return open_optional(expr, env);
    case Is::Bundle:
    case Is::Record:
    case Is::Scored:
      for (const model::ExprPtr part : expr.operands) append(result, scalars(*part, env));
      return result;
    case Is::Build:
      for (int key = 0; key < model_.key_count(expr.type); ++key) {
        Env inner = env.with(expr.index, {{op_.clean(graph_.integer(key))}});
        inner.turn = env.turn + Turn{model::salt_of(model_.enums[expr.type.index].keys[key])};
        append(result, scalars(expr[0], inner));
      }
      return result;
    case Is::Format:
      return {format(expr, env)};
    case Is::Finite:
      return finite(scalars(expr[0], env), expr.type, expr.span);
    case Is::Nth:
    case Is::Find:
      return find(expr, env);
    case Is::CellAt:
      return Grid(*this, expr.type.core().index).find(scalar(expr[0], env), scalar(expr[1], env));
    case Is::Axis:
    case Is::Toward:
    case Is::Distance:
      return {Grid(*this, expr[0].type.index).measure(expr, env)};
    case Is::Aggregate:
    case Is::Fold:
      return lifted(aggregate(expr, env));
    case Is::Among:
      return Divisions(*this, expr, env).among_rows();
    case Is::Over:
      return Divisions(*this, expr, env).over_keys();
    case Is::AnyOne:
      return any_one(expr, env);
    case Is::Solve:
    case Is::Crossing:
      return lifted({solve(expr, env)});
    case Is::Conserved:
      return conserved(expr, env);
    default:
      return evaluate(expr, env).scalars;
  }
}

}  // namespace oikos::graph
