#include "compiler/jit/jit.h"

#include <array>
#include <catch2/catch.hpp>
#include <set>
#include <utility>

#include "compiler/ir/builder.h"
#include "tests/unit/compiler/backends/random_module.h"
#include "tests/unit/compiler/backends/random_rule.h"
#include "tests/unit/compiler/backends/trial.h"

namespace oikos::testing {
namespace {

using Catch::Contains;
using enum ir::Arithmetic;

/// Sets the reals from cell `begin` on to `x * x + 0.5`, through a helper.
ir::Module square_module(int width, bool hot) {
  const ir::Type reals{ir::Scalar::Real, static_cast<std::uint8_t>(width)};
  ir::Module module{width, {}, {}, {}};
  ir::Builder helper({"square", "x * x\n+ 0.5", true, {reals}, reals, {}, {}}, width);
  const ir::Value x = helper.parameter(0);
  helper.give(helper.compute(Add, {helper.compute(Multiply, {x, x}), helper.real(0.5)}));
  module.helpers.push_back(std::move(helper).finish());

  ir::Builder b({"step", "", hot, {{ir::Scalar::Pointer}, {ir::Scalar::Int}, {ir::Scalar::Int}}, {}, {}, {}}, width);
  const ir::Value cells = b.parameter(0);
  const ir::Value begin = b.parameter(1);
  b.when(b.compute(Less, {begin, b.parameter(2)}), [&] {
    b.store(rt::Element::F64, cells, begin, b.call(0, reals, {b.load(reals, rt::Element::F64, cells, begin)}));
  });
  module.kernels.push_back(std::move(b).finish());
  return module;
}

/// This CPU, and those of its family whose vectors are narrower.
std::vector<std::string_view> cpus() {
  std::vector<std::string_view> names{""};
  if (jit::host_width() >= 4) names.emplace_back("x86-64");
  if (jit::host_width() == 8) names.emplace_back("x86-64-v3");
  return names;
}

TEST_CASE("a random module uses every operation") {
  const ir::Module module = random_module(4, 1);
  std::set<ir::Op> ops;
  std::set<std::pair<ir::Arithmetic, int>> computed;
  for (const ir::Function& function : {module.helpers[0], module.kernels[0], module.kernels.back()}) {
    for (const ir::Block& block : function.blocks) {
      for (const ir::Value value : block) {
        const ir::Instruction& instruction = function[value];
        ops.insert(instruction.op);
        if (instruction.op == ir::Op::Compute) computed.emplace(instruction.arithmetic, instruction.type.lanes);
      }
    }
  }
  CHECK(ops.size() == static_cast<std::size_t>(ir::Op::Return) + 1);
  CHECK(computed.size() == 2 * (static_cast<std::size_t>(RealFromBits) + 1));
}

TEST_CASE("the JIT agrees with the reference") {
  const int width = GENERATE(1, 2, 4, 8);
  const bool optimise = GENERATE(true, false);
  const ir::Module module = random_module(width, 100 * width + (optimise ? 1 : 2));
  const Trial trial(module);
  for (const std::string_view cpu : cpus()) {
    CAPTURE(width, optimise, cpu);
    CHECK_THAT(trial.difference(jit::Code(module, optimise, cpu).kernels()), Catch::Equals(""));
  }
}

TEST_CASE("optimised rules agree with the reference") {
  const int seed = GENERATE(range(0, 8));
  Random random(seed);
  const ir::Function idle{"idle", "", false, {}, {}, {}, {{}}};
  ir::Module module{1, {}, {}, {idle, idle}};
  module.kernels[1].name = "also_idle";
  for (int i = 0; i < 3; ++i) module.kernels.push_back(random_rule(module, random, true));
  CAPTURE(seed);
  CHECK_THAT(Trial(module).difference(jit::Code(module, true).kernels()), Catch::Equals(""));
}

TEST_CASE("a flag that only says how a loop was left becomes a jump") {
  ir::Builder b({"rule", "", true, {{ir::Scalar::Pointer}, {ir::Scalar::Int}, {ir::Scalar::Int}}, {}, {}, {}}, 1);
  const auto report = [&](ir::Value value) { b.service(rt::Service::Put, b.boolean(true), value, value, value); };
  const ir::Value failed = b.variable(b.boolean(true));
  b.loop([&] {
    b.break_unless(b.compute(Less, {b.parameter(1), b.parameter(2)}));
    report(b.parameter(1));
    b.set(failed, b.boolean(false));
    b.break_unless(b.boolean(false));
  });
  b.when(b.get(failed), [&] { report(b.parameter(2)); });
  CHECK_THAT(jit::print_llvm({1, {}, {}, {std::move(b).finish()}}, true), Contains("br i1") && !Contains("phi i1"));
}

TEST_CASE("code outlives its module and can be moved") {
  jit::Code code(ir::Module{}, true);
  CHECK(code.kernels().empty());
  code = jit::Code(square_module(2, true), true);
  const jit::Code moved = std::move(code);
  std::array<rt::Cell, 4> cells{{{.real = 1}, {.real = 2}, {.real = 3}, {.real = 4}}};
  moved.kernels()[0](cells.data(), 1, 3, nullptr);
  CHECK(std::vector{cells[0].real, cells[1].real, cells[2].real, cells[3].real} == std::vector{1.0, 4.5, 9.5, 4.0});
}

TEST_CASE("helpers are inlined only into optimised kernels") {
  CHECK_THAT(jit::print_llvm(square_module(4, true), true), Contains("fmul <4 x double>") && !Contains("oikos.square"));
  CHECK_THAT(jit::print_llvm(square_module(4, true), false), Contains("call <4 x double> @oikos.square"));
  CHECK_THAT(jit::print_llvm(square_module(4, false), true), Contains("call <4 x double> @oikos.square"));
}

#ifdef __x86_64__
TEST_CASE("vectors fill the widest registers, and nothing is fused") {
  CHECK_THAT(jit::print_assembly(square_module(8, true), true, "icelake-server"),
             Contains("vmulpd\t%zmm") && !Contains("ymm") && !Contains("vfm"));
  CHECK_THAT(jit::print_assembly(square_module(4, true), true, "haswell"),
             Contains("vmulpd\t%ymm") && !Contains("vfm"));
}
#endif

TEST_CASE("an invoked kernel prints by name") {
  ir::Module module = square_module(1, false);
  ir::Builder b({"rule", "", true, module.kernels[0].parameters, {}, {}, {}}, 1);
  const ir::Value begin = b.integer(2);
  b.invoke(0, begin, b.parameter(2));
  module.kernels.push_back(std::move(b).finish());
  CHECK_THAT(ir::print(module), Contains("  invoke step %0 %1\n"));
}

TEST_CASE("IR with wrong types is refused") {
  ir::Module module = square_module(1, true);
  module.helpers[0].result = {ir::Scalar::Int};
  CHECK_THROWS_WITH(jit::Code(module, false), Contains("the IR is malformed"));
}

TEST_CASE("the IR prints as text") {
  CHECK(ir::print(square_module(1, false)) == R"(width 1

# "x * x\n+ 0.5"
hot helper square(real): real {
  %0: real = parameter.0
  %1: real = multiply %0 %0
  %2: real = 0.5
  %3: real = add %1 %2
  return %3
}

cold kernel step(pointer, int, int) {
  %0: pointer = parameter.0
  %1: int = parameter.1
  %2: int = parameter.2
  %3: bool = less %1 %2
  if %3 {
    %4: real = load.f64 %0 %1
    %5: real = call square %4
    store.f64 %0 %1 %5
  }
}
)");
}

}  // namespace
}  // namespace oikos::testing
