// Kernels that only say that they were called, since a kernel is a plain function and can carry no context.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "runtime/core/descriptor.h"

namespace oikos::jit {

class Linker;

class Stubs {
 public:
  using Handler = void (*)(rt::Cell* cells, std::int64_t begin, std::int64_t end, rt::Worker* worker, void* context,
                           std::size_t stub);

  /// Each stub calls `handler` with its own arguments, `context` and its number.
  Stubs(std::size_t count, Handler handler, void* context);
  ~Stubs();

  [[nodiscard]] std::span<const rt::Kernel> kernels() const { return kernels_; }

 private:
  std::unique_ptr<Linker> linker_;
  std::vector<rt::Kernel> kernels_;
};

}  // namespace oikos::jit
