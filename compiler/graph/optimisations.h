// What the compiler may do for speed. None of it changes a bit of any result.
#pragma once

#include <array>
#include <string_view>
#include <utility>

namespace oikos {

struct Optimisations {
  bool recompute = true;     ///< Work out a cheap value again where it is needed, and do not store it.
  bool hoist = true;         ///< Work out what depends only on a parent row once, there; lift work out of loops.
  bool fuse = true;          ///< Do many values in one pass over a table, and many sums in one loop.
  bool in_place = true;      ///< Overwrite state once its last reader has run.
  bool runs = true;          ///< Go through a table one parent at a time.
  bool prefetch = true;      ///< Fetch columns early in such a pass, and what a rule reads through its row's links.
  bool permute = true;       ///< Look up a small bundle in a register.
  bool key_lanes = true;     ///< Sum the keys of a bundle side by side.
  bool small_groups = true;  ///< Sum the members of several parents side by side, where each has few.
  bool steady = true;        ///< Work out once what no tick changes.
  bool carry = true;         ///< Take the next tick's sums while its state is being written.
  bool alarm = true;         ///< Test for all of a row's faults at once.
  bool skip = true;          ///< Jump over a costly side of an `if` that no lane takes.
  bool inline_undo = true;   ///< Undo a short exchange from registers, with no journal.
  bool cache = true;         ///< Keep an aggregate that a command has read until something changes it.
  bool interleave = true;    ///< Take two vectors at a time through a kernel that is mostly `^`, `exp` and the like.
  bool tick_loop = true;     ///< Run many ticks of a model with no tables in one call, with its state in registers.
  bool machine = true;       ///< Run LLVM's optimiser on hot kernels.
  bool tiers = true;         ///< Start a large model unoptimised, until its run has proved long.
};

inline constexpr auto optimisation_names = std::to_array<std::pair<std::string_view, bool Optimisations::*>>({
    {"recompute", &Optimisations::recompute},
    {"hoist", &Optimisations::hoist},
    {"fuse", &Optimisations::fuse},
    {"in-place", &Optimisations::in_place},
    {"runs", &Optimisations::runs},
    {"prefetch", &Optimisations::prefetch},
    {"permute", &Optimisations::permute},
    {"key-lanes", &Optimisations::key_lanes},
    {"small-groups", &Optimisations::small_groups},
    {"steady", &Optimisations::steady},
    {"carry", &Optimisations::carry},
    {"alarm", &Optimisations::alarm},
    {"skip", &Optimisations::skip},
    {"inline-undo", &Optimisations::inline_undo},
    {"cache", &Optimisations::cache},
    {"interleave", &Optimisations::interleave},
    {"tick-loop", &Optimisations::tick_loop},
    {"machine", &Optimisations::machine},
    {"tiers", &Optimisations::tiers},
});

}  // namespace oikos
