#include "runtime/core/runner.h"

#include <algorithm>
#include <utility>

namespace oikos::rt {
namespace {

/// Enough that threads finish together, though rows differ in cost.
constexpr std::int64_t chunks_per_thread = 16;

std::int64_t divide_up(std::int64_t amount, std::int64_t by) { return (amount + by - 1) / by; }

std::int64_t write_listed(const Storage& storage, std::int64_t table, std::int64_t place, std::int64_t bits) {
  const List<Location> listed = storage.model().tables[static_cast<std::int32_t>(table)].listed;
  if (place >= 0) storage.strip(listed[static_cast<std::int32_t>(place >> 32)]).set(place & INT32_MAX, {bits});
  return 0;
}

}  // namespace

Runner::Runner(State& state, std::int32_t threads, std::int64_t chunk_operations)
    : state_(state),
      storage_(state.storage),
      timings_(state.timings),
      kernels_(state.model.kernels),
      chunk_operations_(chunk_operations),
      contexts_(threads, Context{{serve}, this}),
      pool_(threads) {}

std::int64_t Runner::serve(Worker* self, std::int64_t service, std::int64_t a, std::int64_t b, std::int64_t c) {
  auto& context = static_cast<Context&>(*self);
  const Runner& runner = *context.runner;
  const State& state = runner.state_;
  if (static_cast<Service>(service) == Service::List) return write_listed(state.storage, a, b, c);
  if (static_cast<Service>(service) != Service::Fault) return find_row(state, static_cast<Service>(service), a, {b, c});

  const Severity severity = state.model.sites[static_cast<std::int32_t>(b)].severity;
  if (severity == Severity::Refusal) return 0;
  Fault fault = fault_at(state, a, b, c);
  fault.error = severity == Severity::Error || (severity == Severity::Broken && runner.strict_);
  if (!runner.excused_ &&
      (runner.filter_ == nullptr || (*runner.filter_)(state.model.guards[fault.guard], fault.row))) {
    context.faults.add(fault);
  }
  return 1;
}

void Runner::run_table(const Step& step) {
  const std::int64_t rows = storage_.rows(step.other);
  if (rows == 0) return;
  const Stopwatch stopwatch(timings_, timings_.kernels[step.subject]);
  const Kernel kernel = kernels_[step.subject];
  Cell* cells = storage_.cells();
  const std::int64_t size = chunk_rows(step);
  if (size >= rows) return kernel(cells, 0, rows, &contexts_.front());

  run_on_pool(divide_up(rows, size), [&](std::int32_t chunk, std::int32_t thread) {
    kernel(cells, chunk * size, std::min(rows, (chunk + 1) * size), &contexts_[thread]);
  });
  for (std::int32_t thread = 1; thread <= pool_.started(); ++thread) {
    if (contexts_[thread].faults.count > 0) faults().merge(std::exchange(contexts_[thread].faults, {}));
  }
}

std::int64_t Runner::chunk_rows(const Step& step) const {
  const std::int64_t rows = storage_.rows(step.other);
  const std::int64_t threads = pool_.threads();
  double operations = 0;
  for (const Cost& cost : step.costs) operations += static_cast<double>(storage_.rows(cost.table)) * cost.operations;
  if (threads == 1 || operations < 2.0 * chunk_operations_) return rows;

  // Whole cache lines where there are rows enough, else whole vectors, else an even split.
  if (rows < threads * max_lanes) return divide_up(rows, threads);
  const double chunks = std::min<double>(operations / chunk_operations_, threads * chunks_per_thread);
  const std::int64_t size = divide_up(rows, static_cast<std::int64_t>(chunks));
  const std::int64_t unit = size >= 4 * std::int64_t{cache_line} ? std::int64_t{cache_line} : max_lanes;
  return divide_up(size, unit) * unit;
}

}  // namespace oikos::rt
