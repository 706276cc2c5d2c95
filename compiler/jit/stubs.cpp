#include "compiler/jit/stubs.h"

#include <string>

#include "compiler/jit/machine.h"
#include "compiler/jit/operations.h"

namespace oikos::jit {
namespace {

std::string stub_symbol(std::size_t stub) { return "stub." + std::to_string(stub); }

void write_stub(llvm::Module& module, std::size_t stub, Stubs::Handler handler, void* context) {
  llvm::Function& function = declare_kernel(module, stub_symbol(stub));
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "", &function));
  const auto address = [&](auto* pointer) {
    return builder.CreateIntToPtr(builder.getInt64(reinterpret_cast<std::uintptr_t>(pointer)), builder.getPtrTy());
  };
  llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(function.args()));
  arguments.append({address(context), builder.getInt64(stub)});
  builder.CreateCall(signature_for(builder.getVoidTy(), arguments), address(handler), arguments);
  builder.CreateRetVoid();
}

}  // namespace

Stubs::Stubs(std::size_t count, Handler handler, void* context) : linker_(std::make_unique<Linker>()) {
  Unit unit({}, false);
  for (std::size_t stub = 0; stub < count; ++stub) write_stub(unit.module(), stub, handler, context);
  linker_->add(unit.object());
  for (std::size_t stub = 0; stub < count; ++stub) kernels_.push_back(linker_->find(stub_symbol(stub)));
}

Stubs::~Stubs() = default;

}  // namespace oikos::jit
