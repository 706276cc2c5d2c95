#include "runtime/core/runner.h"

#include <algorithm>
#include <utility>

namespace oikos::rt {
namespace {

/// Enough that threads finish together, though rows differ in cost.
constexpr std::int64_t chunks_per_thread = 16;

std::int64_t divide_up(std::int64_t amount, std::int64_t by) { return (amount + by - 1) / by; }

}  // namespace

Runner::Runner(State& state, std::int32_t threads, std::int64_t chunk_operations)
    : state_(state),
      storage_(state.storage),
      timings_(state.timings),
      kernels_(state.model.kernels),
      chunk_operations_(chunk_operations),
      contexts_(threads, Context{{serve}, this}),
      services_(state, threads,
                [this](std::int64_t count, std::int64_t operations, const Services::Work& work) {
                  spread(count, static_cast<double>(operations), work);
                }),
      pool_(threads) {
  for (std::int32_t thread = 0; thread < threads; ++thread) contexts_[thread].thread = thread;
}

std::int64_t Runner::serve(Worker* self, std::int64_t service, std::int64_t a, std::int64_t b, std::int64_t c) {
  auto& context = static_cast<Context&>(*self);
  if (static_cast<Service>(service) == Service::Fault) return context.runner->fault(context, a, b, c);
  return context.runner->services_.answer(context.thread, static_cast<Service>(service), a, b, c);
}

std::int64_t Runner::fault(Context& context, std::int64_t guard, std::int64_t site, std::int64_t slot) const {
  const Severity severity = state_.model.sites[static_cast<std::int32_t>(site)].severity;
  if (severity == Severity::Refusal) return 0;
  Fault fault = fault_at(state_, guard, site, slot);
  fault.error = severity == Severity::Error || (severity == Severity::Broken && strict_);
  if (!excused_ && (filter_ == nullptr || (*filter_)(state_.model.guards[fault.guard], fault.row))) {
    context.faults.add(fault);
  }
  return 1;
}

void Runner::run_table(const Step& step) {
  const Stopwatch stopwatch(timings_, timings_.kernels[step.subject]);
  double operations = 0;
  for (const Cost& cost : step.costs) operations += static_cast<double>(storage_.rows(cost.table)) * cost.operations;
  const Kernel kernel = kernels_[step.subject];
  spread(storage_.rows(step.other), operations, [&](std::int64_t first, std::int64_t end, std::int32_t thread) {
    kernel(storage_.cells(), first, end, &contexts_[thread]);
  });
  for (std::int32_t thread = 1; thread <= pool_.started(); ++thread) {
    if (contexts_[thread].faults.count > 0) faults().merge(std::exchange(contexts_[thread].faults, {}));
  }
}

template <class Work>
void Runner::spread(std::int64_t rows, double operations, const Work& work) {
  if (rows == 0) return;
  const std::int64_t size = chunk_rows(rows, operations);
  if (size >= rows) return work(0, rows, 0);
  run_on_pool(divide_up(rows, size), [&](std::int32_t chunk, std::int32_t thread) {
    work(chunk * size, std::min(rows, (chunk + 1) * size), thread);
  });
}

std::int64_t Runner::chunk_rows(std::int64_t rows, double operations) const {
  const std::int64_t threads = pool_.threads();
  if (threads == 1 || operations < 2.0 * chunk_operations_) return rows;

  // Whole cache lines where there are rows enough, else whole vectors, else an even split.
  if (rows < threads * max_lanes) return divide_up(rows, threads);
  const double chunks = std::min<double>(operations / chunk_operations_, threads * chunks_per_thread);
  const std::int64_t size = divide_up(rows, static_cast<std::int64_t>(chunks));
  const std::int64_t unit = size >= 4 * std::int64_t{cache_line} ? std::int64_t{cache_line} : max_lanes;
  return divide_up(size, unit) * unit;
}

}  // namespace oikos::rt
