#include "lang/check/kinship.h"

#include <algorithm>

namespace oikos::checking {
namespace {

/// How the rows within a value are related to the row that is being worked out.
struct Kin {
  enum class Is : std::uint8_t { Nobody, Own, Above, Below, Stranger };

  Is is = Is::Nobody;
  int link = -1;

  auto operator<=>(const Kin&) const = default;
};

constexpr Kin stranger{Kin::Is::Stranger};

/// A choice among rows does not show that it is the own row, even where it must be.
Kin either(Kin a, Kin b) {
  if (a.is == Kin::Is::Own || b.is == Kin::Is::Own) return stranger;
  return a.is == Kin::Is::Nobody ? b : b.is == Kin::Is::Nobody || a == b ? a : stranger;
}

/// The rows that are `step` to those that are `from`.
Kin onward(Kin from, Kin step) {
  if (from.is == Kin::Is::Nobody || step.is == Kin::Is::Nobody) return {};
  return either({}, from.is == Kin::Is::Own || from == step ? step : stranger);
}

class Tracker {
 public:
  using Reads = std::set<std::pair<int, Kin>>;

  Tracker(const model::Model& model, const Component& cycle) : model_(model), cycle_(cycle.begin(), cycle.end()) {}

  /// The values of the cycle that this one reads, and in which rows.
  Reads reads_of(int value) {
    calls_.clear();
    of(*model_.values[value].definition, {});
    return std::exchange(reads_, {});
  }

 private:
  using Locals = std::map<int, Kin>;

  Kin of(const Expr& expr, const Locals& locals) {
    const auto with = [&](Kin bound) {
      Locals inner = locals;
      inner[expr.index] = bound;
      return inner;
    };
    switch (expr.op) {
      case Op::Self:
        return {Kin::Is::Own};
      case Op::Zero:
        return {};
      case Op::Local:
        return locals.contains(expr.index) ? locals.at(expr.index) : stranger;
      case Op::Read:
        return read(expr.index, expr.operands.empty() ? Kin{Kin::Is::Own} : of(expr[0], locals));
      case Op::Members:
        return model_.values[expr.index].acyclic ? Kin{Kin::Is::Below, expr.index} : stranger;
      case Op::Let:
      case Op::Each:
        return of(expr[1], with(of(expr[0], locals)));
      case Op::Fold: {
        Locals inner = with(stranger);
        inner[expr.index + 1] = of(expr[1], locals);
        of(expr[0], locals);
        of(expr[2], inner);
        return stranger;
      }
      case Op::Call:
        return call(expr, locals);
      default:
        return among_operands(expr, locals);
    }
  }

  Kin among_operands(const Expr& expr, const Locals& locals) {
    Kin all;
    for (const ExprPtr operand : expr.operands) {
      const Kin kin = of(*operand, locals);
      if (operand->type.core().is(Kind::Row)) all = either(all, kin);
    }
    static const std::set choices{Op::Convert, Op::If,    Op::Unwrap, Op::Require,   Op::Array,
                                  Op::Concat,  Op::Where, Op::Scored, Op::Aggregate, Op::AnyOne};
    return choices.contains(expr.op) ? all : stranger;
  }

  Kin call(const Expr& expr, const Locals& locals) {
    Locals arguments;
    for (int i = 0; i + 1 < std::ssize(expr.operands); ++i) arguments[i] = of(expr[i], locals);
    const std::pair key(expr.operands.back(), arguments);
    if (!calls_.contains(key)) calls_[key] = of(*key.first, arguments);
    return calls_[key];
  }

  Kin read(int index, Kin row) {
    const model::Value& value = model_.values[index];
    if (cycle_.contains(index)) reads_.emplace(index, row);
    if (value.acyclic) return onward(row, {Kin::Is::Above, index});
    if (value.stored() || value.definition == nullptr || !value.type.core().is(Kind::Row)) return stranger;
    if (held_.try_emplace(index, stranger).second && ++depth_ < max_depth) {
      Reads outer = std::exchange(reads_, {});
      auto calls = std::exchange(calls_, {});
      held_[index] = of(*value.definition, {});
      std::tie(reads_, calls_) = std::pair(std::move(outer), std::move(calls));
      --depth_;
    }
    return onward(row, held_[index]);
  }

  static constexpr int max_depth = 50;  ///< Of names for rows that are made from other such names.

  const model::Model& model_;
  std::set<int> cycle_;
  Reads reads_;
  std::map<int, Kin> held_;  ///< By value, as seen from its own row.
  std::map<std::pair<ExprPtr, Locals>, Kin> calls_;
  int depth_ = 0;
};

}  // namespace

std::optional<model::Recursion> as_recursion(const model::Model& model, const Component& cycle) {
  const auto is_array = [&](int value) { return model.values[value].type.is(Kind::Array); };
  Tracker tracker(model, cycle);
  Kin direction;
  Values within_row(cycle.size());  // An array is worked out where it is read, whatever the row.
  for (std::size_t i = 0; i < cycle.size(); ++i) {
    for (const auto& [value, kin] : tracker.reads_of(cycle[i])) {
      if (kin.is != Kin::Is::Own) direction = either(direction, kin);
      if (kin.is == Kin::Is::Own || (is_array(value) && is_array(cycle[i])))
        within_row[i].reads.push_back({static_cast<int>(std::ranges::find(cycle, value) - cycle.begin()), {}});
    }
  }
  if (direction.link < 0) return std::nullopt;
  model::Recursion recursion{direction.link, direction.is == Kin::Is::Below, {}};
  for (const Component& component : find_components(within_row, false)) {
    if (is_cycle(within_row, component)) return std::nullopt;
    recursion.values.push_back(cycle[component[0]]);
  }
  return recursion;
}

}  // namespace oikos::checking
