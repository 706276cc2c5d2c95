#include "compiler/jit/jit.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/ir/batches.h"
#include "compiler/jit/machine.h"
#include "compiler/jit/thread_jumps.h"
#include "compiler/jit/translate.h"

namespace oikos::jit {
namespace {

/// Instructions that take about 0.1 s to compile, beside which a batch's own copy of the helpers costs little.
constexpr std::size_t hot_batch = 2'500;
constexpr std::size_t cold_batch = 20'000;

/// Kernels that are compiled together. Hot and cold ones are apart because the choice of register allocator belongs to
/// the machine, not to a function.
struct Job {
  ir::Batch kernels;
  bool hot;
};

std::vector<Job> plan_jobs(const ir::Module& module, bool optimise) {
  std::vector<Job> jobs;
  for (const bool hot : {true, false}) {
    ir::Batch kernels;
    for (const ir::Function& kernel : module.kernels) {
      if ((optimise && kernel.hot) == hot) kernels.push_back(&kernel);
    }
    for (ir::Batch& batch : ir::cut_into_batches(kernels, hot ? hot_batch : cold_batch)) {
      jobs.push_back({std::move(batch), hot});
    }
  }
  return jobs;
}

/// Vector kernels select where scalar ones branch, and a kernel with no loop has nothing to jump out of.
bool has_jumps_to_thread(const ir::Function& kernel) {
  return std::ranges::none_of(kernel.instructions, [](const ir::Instruction& each) { return each.type.lanes > 1; }) &&
         std::ranges::any_of(kernel.instructions, [](const ir::Instruction& each) { return each.op == ir::Op::Loop; });
}

/// What `finish(Unit&)` makes of each job.
template <class Finish>
auto compile(const ir::Module& module, bool optimise, std::string_view cpu, const Finish& finish) {
  const std::vector<Job> jobs = plan_jobs(module, optimise);
  std::vector<std::invoke_result_t<Finish, Unit&>> results(jobs.size());
  ir::run_jobs(jobs.size(), [&](std::size_t number) {
    const auto& [kernels, hot] = jobs[number];
    Unit unit(cpu, hot);
    translate(module, kernels, unit.vectors(), hot, unit.module());
    for (const ir::Function* kernel : kernels) {
      if (hot && has_jumps_to_thread(*kernel))
        thread_jumps(*unit.module().getFunction(symbol(*kernel)), unit.machine());
    }
    results[number] = std::invoke(finish, unit);
  });
  return results;
}

}  // namespace

int host_width() {
  const Vectors vectors = Unit({}, false).vectors();
  if (vectors == Vectors::Avx512) return 8;
  return vectors == Vectors::Avx2 ? 4 : 2;
}

Code::Code(const ir::Module& module, bool optimise, std::string_view cpu) : linker_(std::make_unique<Linker>()) {
  for (auto& object : compile(module, optimise, cpu, &Unit::object)) linker_->add(std::move(object));
  for (const ir::Function& kernel : module.kernels) kernels_.push_back(linker_->find(symbol(kernel)));
}

Code::Code(Code&& other) noexcept = default;
Code& Code::operator=(Code&& other) noexcept = default;
Code::~Code() = default;

std::string print_llvm(const ir::Module& module, bool optimise) {
  const auto print = [](Unit& unit) {
    std::string text;
    llvm::raw_string_ostream(text) << unit.module();
    return text;
  };
  return llvm::join(compile(module, optimise, {}, print), "");
}

std::string print_assembly(const ir::Module& module, bool optimise, std::string_view cpu) {
  return llvm::join(compile(module, optimise, cpu, &Unit::assembly), "");
}

}  // namespace oikos::jit
