#include "compiler/graph/changes.h"

namespace oikos::graph {

model::Changes find_changes(const model::Model& model, bool with_tests) {
  model::Changes changes = model.changes;
  for (std::size_t test = 0; with_tests && test < model.tests.size(); ++test) changes.add(model.tests[test].changes);
  for (bool grew = !changes.removed.empty(); grew;) {
    grew = false;
    for (int index = 0; index < std::ssize(model.values); ++index) {
      const model::Value& link = model.values[index];
      if (link.role != model::Role::Link || !changes.removed.contains(link.type.core().index)) continue;
      if (link.cascade && link.entity != model::world) {
        grew |= changes.removed.insert(link.entity).second;
      } else if (link.type.is(model::Kind::Optional)) {
        changes.values.insert(index);
      }
    }
  }
  return changes;
}

bool disturbs(const model::Model& model, const model::Changes& changes, int link) {
  const int entity = model.values[link].entity;
  return changes.values.contains(link) || changes.born.contains(entity) || changes.removed.contains(entity);
}

}  // namespace oikos::graph
