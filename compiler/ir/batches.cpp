#include "compiler/ir/batches.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

namespace oikos::ir {

std::size_t size(const Function& function) {
  std::size_t total = 0;
  for (const Block& block : function.blocks) total += block.size();
  return total;
}

std::vector<Batch> cut_into_batches(const Batch& kernels, std::size_t instructions) {
  std::vector<Batch> batches;
  std::size_t filled = 0;
  for (const Function* kernel : kernels) {
    if (batches.empty() || filled + size(*kernel) > instructions) {
      batches.emplace_back();
      filled = 0;
    }
    batches.back().push_back(kernel);
    filled += size(*kernel);
  }
  return batches;
}

void run_jobs(std::size_t jobs, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto take_jobs = [&] {
    for (std::size_t job = next++; job < jobs; job = next++) work(job);
  };
  // A helper that can get no thread is deferred, and then finds nothing left to do.
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min<std::size_t>(jobs, std::thread::hardware_concurrency())) {
    helpers.push_back(std::async(std::launch::async | std::launch::deferred, take_jobs));
  }
  take_jobs();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace oikos::ir
