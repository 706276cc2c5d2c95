// The IR has no jump but out of a loop, so rules set a flag, leave, and test the flag again. This turns those into
// direct jumps, which run faster and leave less code to compile. LLVM's whole O2 pipeline gains little more.
#pragma once

namespace llvm {
class Function;
class TargetMachine;
}  // namespace llvm

namespace oikos::jit {

void thread_jumps(llvm::Function& function, llvm::TargetMachine& machine);

}  // namespace oikos::jit
