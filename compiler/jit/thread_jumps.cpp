#include "compiler/jit/thread_jumps.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/JumpThreading.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>

namespace oikos::jit {

void thread_jumps(llvm::Function& function, llvm::TargetMachine& machine) {
  llvm::PassBuilder builder(&machine);
  llvm::FunctionAnalysisManager analyses;
  // No alias analysis: the default one needs analyses of the whole module.
  analyses.registerPass([] { return llvm::AAManager(); });
  builder.registerFunctionAnalyses(analyses);

  llvm::FunctionPassManager passes;
  passes.addPass(llvm::JumpThreadingPass());
  passes.addPass(llvm::EarlyCSEPass());
  passes.addPass(llvm::SimplifyCFGPass());
  passes.run(function, analyses);
}

}  // namespace oikos::jit
