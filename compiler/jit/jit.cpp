#include "compiler/jit/jit.h"

#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <algorithm>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "compiler/jit/thread_jumps.h"
#include "compiler/jit/translate.h"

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

JITTargetMachineBuilder describe_target(std::string_view cpu) {
  static const bool failed = llvm::InitializeNativeTarget() || llvm::InitializeNativeTargetAsmPrinter();
  if (failed) throw std::runtime_error("LLVM has no code generator for this machine");
  JITTargetMachineBuilder target = checked(JITTargetMachineBuilder::detectHost());
  if (!cpu.empty()) target.setCPU(std::string(cpu)).setFeatures("");
  target.setRelocationModel(llvm::Reloc::PIC_).setCodeModel(llvm::CodeModel::Small);
  return target;
}

Vectors vectors_of(const llvm::TargetMachine& machine) {
  if (!machine.getTargetTriple().isX86()) return Vectors::Other;
  const llvm::MCSubtargetInfo& cpu = *machine.getMCSubtargetInfo();
  if (cpu.checkFeatures("+avx512f,+avx512dq,+avx512bw,+avx512vl")) return Vectors::Avx512;
  return cpu.checkFeatures("+avx2") ? Vectors::Avx2 : Vectors::Other;
}

/// Vector kernels select where scalar ones branch, and a kernel with no loop has nothing to jump out of.
bool has_jumps_to_thread(const ir::Function& kernel) {
  return std::ranges::none_of(kernel.instructions, [](const ir::Instruction& each) { return each.type.lanes > 1; }) &&
         std::ranges::any_of(kernel.instructions, [](const ir::Instruction& each) { return each.op == ir::Op::Loop; });
}

/// Calls `use(llvm::Module&, llvm::TargetMachine&)` with the kernels to optimise, then with the others. They are apart
/// because the choice of register allocator belongs to the machine, not to a function.
template <class Use>
void for_each_tier(const ir::Module& module, bool optimise, JITTargetMachineBuilder target, const Use& use) {
  for (const bool hot : {true, false}) {
    std::vector<const ir::Function*> kernels;
    for (const ir::Function& kernel : module.kernels) {
      if ((optimise && kernel.hot) == hot) kernels.push_back(&kernel);
    }
    if (kernels.empty()) continue;

    target.setCodeGenOptLevel(hot ? llvm::CodeGenOptLevel::Default : llvm::CodeGenOptLevel::None);
    const auto machine = checked(target.createTargetMachine());
    llvm::LLVMContext context;
    llvm::Module output(hot ? "hot" : "cold", context);
    output.setDataLayout(machine->createDataLayout());
    using Triple = std::remove_cvref_t<decltype(output.getTargetTriple())>;  // A string until LLVM 21.
    output.setTargetTriple(Triple(machine->getTargetTriple().str()));
    translate(module, kernels, vectors_of(*machine), hot, output);
    for (const ir::Function* kernel : kernels) {
      if (hot && has_jumps_to_thread(*kernel)) thread_jumps(*output.getFunction(symbol(*kernel)), *machine);
    }
    use(output, *machine);
  }
}

}  // namespace

int host_width() {
  const Vectors vectors = vectors_of(*checked(describe_target({}).createTargetMachine()));
  if (vectors == Vectors::Avx512) return 8;
  return vectors == Vectors::Avx2 ? 4 : 2;
}

struct Code::Linker {
  std::unique_ptr<llvm::orc::LLJIT> jit;
};

Code::Code(const ir::Module& module, bool optimise, std::string_view cpu) : linker_(std::make_unique<Linker>()) {
  const JITTargetMachineBuilder target = describe_target(cpu);
  linker_->jit = checked(llvm::orc::LLJITBuilder()
                             .setJITTargetMachineBuilder(target)
                             .setPlatformSetUp(llvm::orc::setUpInactivePlatform)
                             .create());
  llvm::orc::LLJIT& jit = *linker_->jit;
  for_each_tier(module, optimise, target, [&](llvm::Module& tier, llvm::TargetMachine& machine) {
    check(jit.addObjectFile(checked(llvm::orc::SimpleCompiler(machine)(tier))));
  });
  for (const ir::Function& kernel : module.kernels) {
    kernels_.push_back(checked(jit.lookup(symbol(kernel))).toPtr<rt::Kernel>());
  }
}

Code::Code(Code&& other) noexcept = default;
Code& Code::operator=(Code&& other) noexcept = default;
Code::~Code() = default;

std::string print_llvm(const ir::Module& module, bool optimise) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  for_each_tier(module, optimise, describe_target({}),
                [&](const llvm::Module& tier, const llvm::TargetMachine&) { stream << tier; });
  return text;
}

std::string print_assembly(const ir::Module& module, bool optimise, std::string_view cpu) {
  llvm::SmallString<0> text;
  llvm::raw_svector_ostream stream(text);
  for_each_tier(module, optimise, describe_target(cpu), [&](llvm::Module& tier, llvm::TargetMachine& machine) {
    llvm::legacy::PassManager passes;
    if (machine.addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile)) {
      throw std::runtime_error("LLVM cannot print this machine's assembly");
    }
    passes.run(tier);
  });
  return std::string(text);
}

}  // namespace oikos::jit
