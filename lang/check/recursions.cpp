#include "lang/check/recursions.h"

#include <fmt/format.h>

#include <algorithm>

#include "lang/check/cycles.h"
#include "lang/check/kinship.h"
#include "lang/check/values.h"

namespace oikos::checking {
namespace {

using Progress = Plan::Progress;

/// A type is found by guessing it, and then guessing whatever comes of that, until it stays.
constexpr int max_guesses = 5;

class TypeFinder {
 public:
  TypeFinder(Workspace& space, const Component& cycle, const std::vector<int>& doubtful)
      : space_(space), cycle_(cycle) {
    std::ranges::copy_if(doubtful, back_inserter(unchecked_),
                         [&](int value) { return space.plans[value].progress != Progress::Done; });
  }

  /// Leaves a guess in each plan. False if no guess stays, and then only declared types are left.
  bool find() {
    for (const Type& seed : {Type{.kind = Kind::Int, .bare = true}, Type{Kind::None}, Type{Kind::Bool}}) {
      for (const int value : cycle_) space_.plans[value].guess = declared(value).value_or(seed);
      if (settles(seed.is(Kind::None))) return true;
    }
    for (const int value : cycle_) space_.plans[value].guess = declared(value);
    return false;
  }

 private:
  [[nodiscard]] std::optional<Type> declared(int value) const {
    return space_.plans[value].is_open_array() ? std::nullopt : space_.plans[value].type;
  }

  /// A result that is optional only because `none` was guessed need not be.
  bool settles(bool from_none) {
    for (int guesses = 0; guesses < max_guesses; ++guesses, from_none = false) {
      if (!checks()) return false;
      bool stays = true;
      for (const int value : cycle_) {
        Type type = space_.model.values[value].type;
        if (from_none && type.is(Kind::Optional) && !declared(value)) type = Type(type.element());
        stays &= std::exchange(space_.plans[value].guess, type) == type;
      }
      if (stays) return true;
    }
    return false;
  }

  /// It leaves no trace but the types.
  bool checks() {
    Session trial{space_};
    space_.muted_errors = 0;
    for (const int value : cycle_) check_value(trial, value);
    for (const int value : unchecked_) space_.plans[value].progress = Progress::Untouched;
    return std::exchange(space_.muted_errors, std::nullopt) == 0 &&
           std::ranges::none_of(cycle_, [&](int value) { return space_.model.values[value].type.is(Kind::Error); });
  }

  Workspace& space_;
  const Component& cycle_;
  std::vector<int> unchecked_;
};

/// These values, and all that read them.
std::vector<int> with_readers(const Values& values, std::vector<int> found) {
  std::vector<std::vector<int>> readers(values.size());
  for (int value = 0; value < std::ssize(values); ++value) {
    for (const model::Read& read : values[value].reads) readers[read.value].push_back(value);
  }
  std::set<int> seen(found.begin(), found.end());
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (const int reader : readers[found[i]]) {
      if (seen.insert(reader).second) found.push_back(reader);
    }
  }
  return found;
}

/// The cycles that lie within an entity that has an acyclic link, each after those that it reads.
std::vector<Component> find_candidates(const Values& values) {
  std::set<int> entities;
  for (const model::Value& value : values) {
    if (value.acyclic) entities.insert(value.entity);
  }
  std::vector<Component> cycles = entities.empty() ? std::vector<Component>{} : find_components(values, true);
  std::erase_if(cycles, [&](const Component& cycle) {
    const model::Value& first = values[cycle[0]];
    return first.stored() || !entities.contains(first.entity) || !is_cycle(values, cycle) ||
           std::ranges::any_of(cycle, [&](int value) { return values[value].entity != first.entity; });
  });
  return cycles;
}

void add_recursion(model::Model& model, model::Recursion recursion) {
  for (const int value : recursion.values) model.values[value].recursion = static_cast<int>(model.recursions.size());
  Footprint outside;
  for (const int value : recursion.values) {
    for (const model::Read& read : model.values[value].reads) {
      if (model.values[read.value].recursion != model.values[value].recursion) outside.add(read);
    }
  }
  for (const int value : recursion.values)
    model.values[value].reads = std::exchange(outside.reads, {{value, model.values[value].span}});
  model.recursions.push_back(std::move(recursion));
}

}  // namespace

void check_recursions(Session& session) {
  Workspace& space = session.space;
  const Values& values = space.model.values;
  const std::vector<Component> cycles = find_candidates(values);
  if (cycles.empty()) return;
  std::vector<int> doubtful;
  for (const Component& cycle : cycles) doubtful.insert(doubtful.end(), cycle.begin(), cycle.end());
  doubtful = with_readers(values, std::move(doubtful));
  for (const int value : doubtful) space.plans[value].progress = Progress::Untouched;
  session.calls.clear();

  for (Component cycle : cycles) {
    std::ranges::sort(cycle);
    const bool found = TypeFinder(space, cycle, doubtful).find();
    for (const int value : cycle) check_value(session, value);
    const auto untyped = std::ranges::find_if(cycle, [&](int value) { return !space.plans[value].guess; });
    if (found || space.has_errors() || untyped == cycle.end()) continue;
    space.current_entity = values[*untyped].entity;
    space
        .error(Code::CannotInfer, values[*untyped].span,
               fmt::format("`{}` reads itself, and its type is not plain from that", values[*untyped].name))
        .hint("give it a type, as in `let realm: int = ...`");
  }
  for (const int value : doubtful) check_value(session, value);

  // With types, more reads may have come to light.
  for (const Component& cycle : find_candidates(values)) {
    const auto failed = [&](int value) {
      return values[value].definition == nullptr || values[value].definition->failed();
    };
    if (std::ranges::none_of(cycle, failed)) {
      if (auto recursion = as_recursion(space.model, cycle)) add_recursion(space.model, std::move(*recursion));
    } else if (space.has_errors()) {
      for (const int value : cycle)
        space.model.values[value].reads.clear();  // It may be no cycle, once that is mended.
    }
  }
}

}  // namespace oikos::checking
