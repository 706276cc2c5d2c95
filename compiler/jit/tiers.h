// Starts a large model on code that is quick to make, and swaps in its fast code once the run is long enough to pay.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <optional>

#include "compiler/jit/jit.h"
#include "compiler/jit/stubs.h"

namespace oikos::jit {

using Nanoseconds = std::chrono::duration<std::int64_t, std::nano>;

/// How long quick code may run before fast code takes over. It is 0 for a module that is soon optimised anyway.
Nanoseconds patience_for(const ir::Module& module);

/// The swap comes within a call of a kernel, and writes to `kernels()`. So only one world may run on them at a time.
class Tiers {
 public:
  /// `quick` has one lane, as LLVM's fast instruction selector knows few vector operations. `make_fast` gives code for
  /// the same descriptor, and is called at most once, by any thread of the run.
  Tiers(const ir::Module& quick, const rt::Descriptor& descriptor, Nanoseconds patience,
        std::function<Code()> make_fast);

  [[nodiscard]] std::span<const rt::Kernel> kernels() const { return kernels_; }

 private:
  struct Traits {
    Nanoseconds least_for_a_row;
    std::optional<rt::Action> action{};  ///< If it is a step of a phase.
  };

  static void enter(rt::Cell* cells, std::int64_t begin, std::int64_t end, rt::Worker* worker, void* self,
                    std::size_t kernel) noexcept;
  void run(std::size_t kernel, rt::Cell* cells, std::int64_t begin, std::int64_t end, rt::Worker* worker);
  const Code& fast();

  Code quick_;
  Stubs stubs_;
  std::vector<rt::Kernel> kernels_;
  std::vector<Traits> traits_;
  std::atomic<Nanoseconds::rep> patience_left_;
  std::function<Code()> make_fast_;
  std::once_flag swapped_;
  std::optional<Code> fast_;
};

}  // namespace oikos::jit
