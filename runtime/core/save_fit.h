// Turns a save into the input of a model, which may have changed since the save was made.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/input.h"
#include "runtime/core/save_view.h"

namespace oikos::rt::saves {

/// Something in a save that the model has no place for. Both names are the save's.
struct Loss {
  std::string subject;  ///< Such as `Pop.stock.silk`.
  std::string drop;     ///< The name that allows it and its like to be discarded, such as `Good.silk`.
  std::string message;
  bool is_ambiguous = false;  ///< It comes of renames that contradict each other.

  /// `name` may also be that of a whole which the subject or the drop is a part of.
  [[nodiscard]] bool is_allowed_by(std::string_view name) const;
};

struct Fit {
  Input input;  ///< All that fits. It has no entry for an entity that the save lacks.
  std::vector<Loss> losses;
};

/// Start a world from the input, with the save's tick and seed, only if every loss is allowed.
Fit fit(const Descriptor& model, const Save& save);

/// The subject and the drop of each loss that the save could have, perhaps more than once.
std::vector<std::string> droppable_names(const Save& save);

}  // namespace oikos::rt::saves
