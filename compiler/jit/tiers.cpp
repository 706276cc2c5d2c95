#include "compiler/jit/tiers.h"

#include <algorithm>
#include <utility>

#include "compiler/ir/batches.h"

namespace oikos::jit {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Rough times for one instruction.
constexpr Nanoseconds time_to_optimise = 40us;
constexpr std::int64_t run_in_a_nanosecond = 4;

/// Nobody waits for less than this.
constexpr Nanoseconds unnoticed = 40ms;
/// A long run loses this fraction of the time that optimising takes.
constexpr int impatience = 8;

}  // namespace

Nanoseconds patience_for(const ir::Module& module) {
  Nanoseconds optimising{};
  for (const ir::Function& kernel : module.kernels)
    optimising += (kernel.hot ? ir::size(kernel) : 0) * time_to_optimise;
  return optimising < unnoticed ? 0ns : optimising / impatience;
}

Tiers::Tiers(const ir::Module& quick, const rt::Descriptor& descriptor, Nanoseconds patience,
             std::function<Code()> make_fast)
    : quick_(quick, false),
      stubs_(quick.kernels.size(), enter, this),
      kernels_(stubs_.kernels().begin(), stubs_.kernels().end()),
      patience_left_(patience.count()),
      make_fast_(std::move(make_fast)) {
  for (const ir::Function& kernel : quick.kernels) {
    traits_.push_back({Nanoseconds(1 + ir::size(kernel) / run_in_a_nanosecond)});
  }
  for (const rt::Phase phase :
       {descriptor.start, descriptor.prime, descriptor.tick, descriptor.invariants, descriptor.watch}) {
    for (const rt::Step& step : phase) {
      if (step.action == rt::Action::Run || step.action == rt::Action::Repeat)
        traits_[step.subject].action = step.action;
    }
  }
}

void Tiers::enter(rt::Cell* cells, std::int64_t begin, std::int64_t end, rt::Worker* worker, void* self,
                  std::size_t kernel) noexcept {
  static_cast<Tiers*>(self)->run(kernel, cells, begin, end, worker);
}

// A row's loops may take any time, so a range goes in slices that double, and the swap can come between them.
void Tiers::run(std::size_t kernel, rt::Cell* cells, std::int64_t begin, std::int64_t end, rt::Worker* worker) {
  const auto [least_for_a_row, action] = traits_[kernel];
  for (std::int64_t slice = rt::max_lanes;; begin += slice, slice *= 2) {
    if (end - begin > Nanoseconds(patience_left_) / least_for_a_row) {
      return fast().kernels()[kernel](cells, begin, end, worker);
    }
    if (action == rt::Action::Repeat) end = 1;  // The runtime asks again for the other ticks.
    const std::int64_t stop = action == rt::Action::Run ? std::min(end, begin + slice) : end;
    const Clock::time_point start = Clock::now();
    quick_.kernels()[kernel](cells, begin, stop, worker);
    patience_left_ -= Nanoseconds(Clock::now() - start).count();
    if (stop == end) return;
  }
}

const Code& Tiers::fast() {
  std::call_once(swapped_, [&] {
    patience_left_ = 0;
    std::ranges::copy(fast_.emplace(make_fast_()).kernels(), kernels_.begin());
  });
  return *fast_;
}

}  // namespace oikos::jit
