#include "compiler/emit/simulator.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "compiler/emit/descriptor.h"
#include "compiler/emit/functions.h"

namespace oikos::emit {
namespace {

/// Instructions that take a few seconds to compile, beside which reading the headers again costs little.
constexpr std::size_t batch_size = 25'000;

/// What wider vectors need, by the names that both `-m` and `__builtin_cpu_supports` take.
const std::map<int, std::vector<std::string>>& extensions_by_width() {
  static const std::map<int, std::vector<std::string>> extensions{
#ifdef __x86_64__
      {4, {"avx2", "bmi", "bmi2"}},
      {8, {"avx2", "bmi", "bmi2", "avx512f", "avx512dq", "avx512bw", "avx512vl"}},
#endif
  };
  return extensions;
}

/// Scalar code is about as fast on the first instruction set of its family, unless it rounds.
bool gains_by_extensions(const ir::Function& kernel) {
  return kernel.hot && std::ranges::any_of(kernel.instructions, [](const ir::Instruction& each) {
           return each.type.lanes > 1 || (each.op == ir::Op::Compute && each.arithmetic == ir::Arithmetic::Floor);
         });
}

class SimulatorPrinter {
 public:
  std::vector<Source> print(std::span<const ir::Module> builds, const rt::Descriptor& descriptor) && {
    const KernelNames usual = add_kernels(builds.front(), KernelNames(builds.front().kernels.size()), "");
    const std::string fields = print_descriptor(descriptor, usual, data_);
    for (const ir::Module& build : builds.subspan(1)) add_choice(build, usual);
    sources_.push_back({fmt::format(R"(#include "runtime/sim/simulator.h"

namespace oikos::lanes {{
{}
{}
constinit rt::Descriptor model = {};
}}

int main(int argc, char** argv) {{
  using namespace oikos::lanes;
{}  return oikos::sim::simulator_main(model, argc, argv);
}}
)",
                                    declarations_, data_, fields, choices_)});
    // Of an inline function that several files have, the linker keeps the first, which must run on any CPU.
    std::ranges::rotate(sources_, sources_.end() - 1);
    return std::move(sources_);
  }

 private:
  /// Prints the kernels that have no name yet, and names them.
  KernelNames add_kernels(const ir::Module& build, KernelNames names, const std::string& flags) {
    ir::Batch kernels;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!names[i].empty()) continue;
      names[i] = fmt::format("{}_by_{}", kernel_name(i), build.width);
      declarations_ += kernel_declaration(names[i]);
      kernels.push_back(&build.kernels[i]);
    }
    for (const ir::Batch& batch : ir::cut_into_batches(kernels, batch_size)) {
      std::string text = preamble(build) + "namespace oikos::lanes {\n";
      print_functions(build, batch, names, text);
      sources_.push_back({text + "}\n", flags});
    }
    return names;
  }

  void add_choice(const ir::Module& build, KernelNames names) {
    if (std::ranges::none_of(build.kernels, gains_by_extensions)) return;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (gains_by_extensions(build.kernels[i])) names[i].clear();
    }
    const std::vector<std::string>& extensions = extensions_by_width().at(build.width);
    names = add_kernels(build, std::move(names), fmt::format("-m{}", fmt::join(extensions, " -m")));
    data_ += fmt::format("constexpr rt::Kernel kernels_by_{}[] = {{{}}};\n", build.width, fmt::join(names, ", "));
    choices_ += fmt::format("  if (__builtin_cpu_supports(\"{}\")) model.kernels.items = kernels_by_{};\n",
                            fmt::join(extensions, "\") && __builtin_cpu_supports(\""), build.width);
  }

  std::vector<Source> sources_;
  std::string declarations_, data_, choices_;
};

}  // namespace

std::vector<int> family_widths() {
  std::vector widths{2};
  for (const auto& [width, extensions] : extensions_by_width()) widths.push_back(width);
  return widths;
}

std::vector<Source> print_simulator(std::span<const ir::Module> builds, const rt::Descriptor& descriptor) {
  return SimulatorPrinter().print(builds, descriptor);
}

}  // namespace oikos::emit
