#include "lang/check/baselines.h"

#include <fmt/format.h>

#include <set>
#include <unordered_map>

namespace oikos::checking {
namespace {

/// It leaves out all numbering, which follows the order of declarations.
class Fingerprinter {
 public:
  explicit Fingerprinter(const model::Model& model) : model_(model) {}

  std::uint64_t of_value(int amount) {
    std::uint64_t total = 0;
    std::set<int> seen;
    for (std::vector open{amount}; !open.empty();) {
      const model::Value& value = model_.values[open.back()];
      open.pop_back();
      if (value.stored() || value.definition == nullptr) continue;
      total += model::salt_of(model_.full_name(value), of(*value.definition));
      for (const model::Read& read : value.reads) {
        if (seen.insert(read.value).second) open.push_back(read.value);
      }
    }
    return total;
  }

 private:
  std::uint64_t of(const Expr& expr) {
    if (const auto found = known_.find(&expr); found != known_.end()) return found->second;
    std::string text = fmt::format("{} {}", name(expr.op), name(expr.builtin));
    if (expr.op == Op::Read) text += model_.full_name(model_.values[expr.index]);
    if (expr.op == Op::Literal && expr.type.is(Kind::Real)) text += fmt::to_string(expr.real);
    if (expr.op == Op::Literal && expr.type.is(Kind::Int)) text += fmt::to_string(expr.integer);
    if (expr.op == Op::Literal && expr.type.is(Kind::Enum)) text += model_.enums[expr.type.index].keys[expr.integer];
    for (const ExprPtr operand : expr.operands) text += fmt::format(" {}", of(*operand));
    return known_[&expr] = model::salt_of(text);
  }

  const model::Model& model_;
  std::unordered_map<ExprPtr, std::uint64_t> known_;
};

}  // namespace

void name_baselines(Workspace& space) {
  Fingerprinter fingerprint(space.model);
  for (int value = 0; value < std::ssize(space.plans); ++value) {
    if (space.plans[value].first != value) continue;
    const auto bits = static_cast<std::uint32_t>(fingerprint.of_value(space.plans[value].amount));
    space.model.values[value].name += fmt::format(" #{:08x}", bits);
  }
}

}  // namespace oikos::checking
