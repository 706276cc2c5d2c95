#include "runtime/sim/console.h"

namespace oikos::sim {

void Console::show(const Message& message) const {
  std::fputs(render(message, err == stderr && use_colour()).c_str(), err);
}

}  // namespace oikos::sim
