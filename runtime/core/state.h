// All that a world holds between ticks, and what is kept up to date with it.
#pragma once

#include <cstdint>

#include "runtime/core/keys.h"
#include "runtime/core/links.h"
#include "runtime/core/roster.h"
#include "runtime/core/storage.h"
#include "runtime/core/texts.h"
#include "runtime/core/timings.h"

namespace oikos::rt {

struct State {
  State(const Descriptor& model, std::uint64_t memory_limit)
      : model(model), storage(model, memory_limit), texts(model.texts) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  const Descriptor& model;
  Storage storage;
  Texts texts;
  Roster roster{storage};
  Keys keys{storage, roster, texts};
  Links links{storage, roster};
  bool settled = true;
  Timings timings{std::vector<Clock::duration>(model.kernels.count)};
};

}  // namespace oikos::rt
