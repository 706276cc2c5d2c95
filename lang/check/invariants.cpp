#include "lang/check/invariants.h"

#include <algorithm>

namespace oikos::checking {
namespace {

/// The first things within an expression that some invariant may not read.
struct Reach {
  std::optional<Label> beyond;       ///< None may.
  std::optional<Label> world_state;  ///< Only the world's may.

  void add(const Reach& other) {
    if (!beyond) beyond = other.beyond;
    if (!world_state) world_state = other.world_state;
  }
};

class Reaches {
 public:
  explicit Reaches(const model::Model& model) : model_(model), of_values_(model.values.size()) {
    for (const int value : model.order) {
      const model::Value& source = model.values[value];
      if (!source.stored() && source.definition != nullptr) of_values_[value] = of(*source.definition);
    }
  }

  const Reach& operator[](int value) const { return of_values_[value]; }

 private:
  Reach of(const Expr& expr) {
    const auto beyond = [&](const char* what) { return Reach{Label{expr.span, what}, {}}; };
    if (expr.salt != 0) return beyond("this is drawn at random");
    if (expr.op == Op::Tick) return beyond("this changes in every tick");
    const bool finds = (expr.op == Op::Find || expr.op == Op::Nth) && expr.type.core().is(Kind::Row);
    if (finds || expr.op == Op::Among || expr.op == Op::Rows || expr.op == Op::Members)
      return beyond("this reads other rows");
    if (expr.op == Op::Read) {
      const model::Value& value = model_.values[expr.index];
      if (value.role == Role::Many || value.recursion >= 0 || (!expr.operands.empty() && expr[0].op != Op::Self))
        return beyond("this reads another row");
      const bool fixed = value.role == Role::Param || value.role == Role::Const;
      if (value.stored() && value.entity == model::world && !fixed)
        return {{}, Label{expr.span, "this is the world's state"}};
      return of_values_[expr.index];
    }
    Reach reach;
    for (const ExprPtr operand : expr.operands) {
      const bool shared = expr.op == Op::Call && operand == expr.operands.back();
      if (shared && !of_bodies_.contains(operand)) of_bodies_.emplace(operand, of(*operand));
      reach.add(shared ? of_bodies_[operand] : of(*operand));
    }
    return reach;
  }

  const model::Model& model_;
  std::vector<Reach> of_values_;
  std::map<ExprPtr, Reach> of_bodies_;
};

}  // namespace

void check_invariants(Workspace& space) {
  const auto& values = space.model.values;
  if (space.over_limit || std::ranges::count(values, Role::Invariant, &model::Value::role) == 0) return;
  const Reaches reaches(space.model);
  for (int index = 0; index < std::ssize(values); ++index) {
    const model::Value& value = values[index];
    if (value.role != Role::Invariant) continue;
    Reach reach = reaches[index];
    for (const model::MessagePiece& piece : value.message) {
      if (piece.value >= 0) reach.add(reaches[piece.value]);
    }
    const auto& offence = reach.beyond || value.entity == model::world ? reach.beyond : reach.world_state;
    if (!offence) continue;
    space.current_entity = value.entity;
    space
        .error(Code::BadInvariant, value.span, "an invariant reads only its own row's fields, and constants and params")
        .label(offence->span, offence->text)
        .hint("`check` can test any value, once in each tick");
  }
}

}  // namespace oikos::checking
