#include "lang/check/check.h"

#include "lang/check/baselines.h"
#include "lang/check/commands.h"
#include "lang/check/cycles.h"
#include "lang/check/declare_types.h"
#include "lang/check/declare_values.h"
#include "lang/check/invariants.h"
#include "lang/check/keys.h"
#include "lang/check/payouts.h"
#include "lang/check/recursions.h"
#include "lang/check/values.h"
#include "lang/check/views.h"

namespace oikos {

model::Model check(const ast::Program& program, const Sources& sources, Diagnostics& diagnostics) {
  using namespace checking;
  Workspace space(sources, diagnostics, program.incomplete);
  declare_types(space, program.statements);
  declare_values(space, program.statements);
  const int values = static_cast<int>(space.plans.size());
  declare_phantoms(space);

  // Phantoms go first, so that a mistake which is in a node itself is not blamed on one of its instances.
  Session session{space};
  for (int value = values; value < std::ssize(space.plans); ++value) check_value(session, value);
  for (int value = 0; value < values; ++value) check_value(session, value);
  check_recursions(session);
  check_keys(space);
  space.current_entity = model::world;
  for (int function = 0; function < std::ssize(space.functions); ++function) {
    if (space.is_standard(space.functions[function]->name)) continue;
    Footprint unused;
    Checker(session, space.top(), unused).check_function(function);
  }

  check_commands(session);
  check_views(session, diagnostics);

  space.model.order = order_values(space);
  check_invariants(space);
  check_payouts(space);
  name_baselines(space);
  std::erase_if(space.model.order, [&](int value) { return value >= values; });
  space.model.values.resize(values);
  space.plans.resize(values);
  name_exchanges(space);
  return std::move(space.model);
}

}  // namespace oikos
