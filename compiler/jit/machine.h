// LLVM's code generator and linker, set up for this process.
#pragma once

#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string>
#include <string_view>

#include "compiler/jit/vectors.h"
#include "runtime/core/descriptor.h"

namespace oikos::jit {

/// One LLVM module on its way to machine code. Units share nothing, so each can have a thread of its own.
class Unit {
 public:
  /// For this CPU, unless `cpu` names another.
  Unit(std::string_view cpu, bool optimise);

  [[nodiscard]] llvm::Module& module() { return module_; }
  [[nodiscard]] llvm::TargetMachine& machine() { return *machine_; }
  [[nodiscard]] Vectors vectors() const;

  std::unique_ptr<llvm::MemoryBuffer> object();
  std::string assembly();

 private:
  std::unique_ptr<llvm::TargetMachine> machine_;
  llvm::LLVMContext context_;
  llvm::Module module_;
};

/// Owns the machine code that it is given.
class Linker {
 public:
  Linker();

  void add(std::unique_ptr<llvm::MemoryBuffer> object);
  rt::Kernel find(const std::string& symbol);

 private:
  std::unique_ptr<llvm::orc::LLJIT> jit_;
};

}  // namespace oikos::jit
