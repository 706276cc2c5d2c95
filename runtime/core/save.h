// Writes a world as bytes. To load them, read them with save_view.h, and fit them to a model with save_fit.h.
#pragma once

#include <string>

#include "runtime/core/world.h"

namespace oikos::rt::saves {

/// Settles the world. The bytes follow from its state and its model's names, whatever their order or layout.
std::string write(World& world);

}  // namespace oikos::rt::saves
