// Where a command writes.
#pragma once

#include <cstdio>

#include "runtime/sim/data/message.h"

namespace oikos::sim {

struct Console {
  std::FILE* out = stdout;
  std::FILE* err = stderr;

  void show(const Message& message) const;
};

}  // namespace oikos::sim
