#include "compiler/jit/machine.h"

#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/TargetSelect.h>

#include <stdexcept>
#include <type_traits>
#include <utility>

namespace oikos::jit {
namespace {

using llvm::orc::JITTargetMachineBuilder;

void check(llvm::Error error) {
  if (error) throw std::runtime_error("cannot make machine code: " + llvm::toString(std::move(error)));
}

template <class T>
T checked(llvm::Expected<T> result) {
  check(result.takeError());
  return std::move(*result);
}

JITTargetMachineBuilder describe_target(std::string_view cpu = {}) {
  static const bool failed = llvm::InitializeNativeTarget() || llvm::InitializeNativeTargetAsmPrinter();
  if (failed) throw std::runtime_error("LLVM has no code generator for this machine");
  static const JITTargetMachineBuilder host = checked(JITTargetMachineBuilder::detectHost());
  JITTargetMachineBuilder target = host;
  if (!cpu.empty()) target.setCPU(std::string(cpu)).setFeatures("");
  target.setRelocationModel(llvm::Reloc::PIC_).setCodeModel(llvm::CodeModel::Small);
  return target;
}

}  // namespace

Unit::Unit(std::string_view cpu, bool optimise)
    : machine_(checked(describe_target(cpu)
                           .setCodeGenOptLevel(optimise ? llvm::CodeGenOptLevel::Default : llvm::CodeGenOptLevel::None)
                           .createTargetMachine())),
      module_(optimise ? "hot" : "cold", context_) {
  module_.setDataLayout(machine_->createDataLayout());
  using Triple = std::remove_cvref_t<decltype(module_.getTargetTriple())>;  // A string until LLVM 21.
  module_.setTargetTriple(Triple(machine_->getTargetTriple().str()));
}

Vectors Unit::vectors() const {
  if (!machine_->getTargetTriple().isX86()) return Vectors::Other;
  const llvm::MCSubtargetInfo& cpu = *machine_->getMCSubtargetInfo();
  if (cpu.checkFeatures("+avx512f,+avx512dq,+avx512bw,+avx512vl")) return Vectors::Avx512;
  return cpu.checkFeatures("+avx2") ? Vectors::Avx2 : Vectors::Other;
}

std::unique_ptr<llvm::MemoryBuffer> Unit::object() { return checked(llvm::orc::SimpleCompiler(*machine_)(module_)); }

std::string Unit::assembly() {
  llvm::SmallString<0> text;
  llvm::raw_svector_ostream stream(text);
  llvm::legacy::PassManager passes;
  if (machine_->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile)) {
    throw std::runtime_error("LLVM cannot print this machine's assembly");
  }
  passes.run(module_);
  return std::string(text);
}

Linker::Linker()
    : jit_(checked(llvm::orc::LLJITBuilder()
                       .setJITTargetMachineBuilder(describe_target())
                       .setPlatformSetUp(llvm::orc::setUpInactivePlatform)
                       .create())) {}

void Linker::add(std::unique_ptr<llvm::MemoryBuffer> object) { check(jit_->addObjectFile(std::move(object))); }

rt::Kernel Linker::find(const std::string& symbol) { return checked(jit_->lookup(symbol)).toPtr<rt::Kernel>(); }

}  // namespace oikos::jit
