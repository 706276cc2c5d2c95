// Prints the IR as machine code in this process.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/ir/ir.h"
#include "runtime/core/descriptor.h"

namespace oikos::jit {

class Linker;

/// The doubles in this CPU's widest vector: 2, 4 or 8.
int host_width();

/// Owns the machine code of a module. Only hot kernels are optimised, and none without `optimise`.
class Code {
 public:
  /// `cpu` is LLVM's name of a lesser CPU to compile for in place of this one, such as "x86-64-v3".
  Code(const ir::Module& module, bool optimise, std::string_view cpu = {});
  Code(Code&& other) noexcept;
  Code& operator=(Code&& other) noexcept;
  ~Code();

  /// In the module's order.
  [[nodiscard]] std::span<const rt::Kernel> kernels() const { return kernels_; }

 private:
  std::unique_ptr<Linker> linker_;
  std::vector<rt::Kernel> kernels_;
};

/// What Code compiles, and what comes of it: the optimised kernels, then the others.
std::string print_llvm(const ir::Module& module, bool optimise);
std::string print_assembly(const ir::Module& module, bool optimise, std::string_view cpu = {});

}  // namespace oikos::jit
