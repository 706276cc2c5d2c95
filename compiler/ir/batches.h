// Both back ends compile a large module in batches of kernels, side by side.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "compiler/ir/ir.h"

namespace oikos::ir {

using Batch = std::vector<const Function*>;

/// The instructions that are in its blocks.
std::size_t size(const Function& function);

/// Cuts the kernels, in order, into batches of about `instructions` or fewer.
std::vector<Batch> cut_into_batches(const Batch& kernels, std::size_t instructions);

/// Calls `work(job)` for each job below `jobs`, on as many threads as there are cores. Throws what a job threw.
void run_jobs(std::size_t jobs, const std::function<void(std::size_t)>& work);

}  // namespace oikos::ir
