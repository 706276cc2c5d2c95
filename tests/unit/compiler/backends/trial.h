// Compares compiled kernels with the reference.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "compiler/ir/ir.h"

namespace oikos::testing {

/// What the reference makes of a random module, on several random inputs.
class Trial {
 public:
  explicit Trial(const ir::Module& module);

  /// The first difference in the bytes that the kernels store or the services that they call, or "".
  [[nodiscard]] std::string difference(std::span<const rt::Kernel> kernels) const;

 private:
  std::size_t kernel_count_;
  std::vector<std::vector<std::int64_t>> expected_;
};

}  // namespace oikos::testing
