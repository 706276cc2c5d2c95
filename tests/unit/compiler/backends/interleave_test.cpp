#include "compiler/ir/interleave.h"

#include <catch2/catch.hpp>

#include "compiler/jit/jit.h"
#include "tests/unit/compiler/backends/random_module.h"
#include "tests/unit/compiler/backends/trial.h"

namespace oikos::testing {
namespace {

TEST_CASE("an interleaved kernel agrees with the reference at twice its width") {
  const int width = GENERATE(2, 4);
  const ir::Module wide = random_module(2 * width, width);
  ir::Module module{width, wide.data, {}, {}};
  for (const ir::Function& kernel : wide.kernels) module.kernels.push_back(ir::interleave(wide, kernel, module));
  CAPTURE(width);
  CHECK_THAT(Trial(wide).difference(jit::Code(module, false).kernels()), Catch::Equals(""));
}

}  // namespace
}  // namespace oikos::testing
