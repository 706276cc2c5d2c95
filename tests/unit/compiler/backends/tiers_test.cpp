#include "compiler/jit/tiers.h"

#include <catch2/catch.hpp>
#include <thread>
#include <tuple>

#include "compiler/ir/builder.h"

namespace oikos::testing {
namespace {

using namespace std::chrono_literals;

enum Tier : std::int64_t { Quick, Fast };
using Calls = std::vector<std::tuple<std::int64_t, std::int64_t, std::int64_t>>;

constexpr int flow = 0;
constexpr int rule = 1;

/// Two kernels that tell their worker which tier they are of, and their range.
ir::Module telling_module(Tier tier) {
  ir::Module module;
  for (const char* name : {"flow", "rule"}) {
    ir::Builder b({name, "", true, {{ir::Scalar::Pointer}, {ir::Scalar::Int}, {ir::Scalar::Int}}, {}, {}, {}}, 1);
    b.service(rt::Service::Put, b.boolean(true), b.integer(tier), b.parameter(1), b.parameter(2));
    module.kernels.push_back(std::move(b).finish());
  }
  return module;
}

class Listener : rt::Worker {
 public:
  Listener(jit::Nanoseconds patience, jit::Nanoseconds delay)
      : Worker{listen}, delay_(delay), tiers_(telling_module(Quick), descriptor(), patience, [this] {
          ++compilations;
          return jit::Code(telling_module(Fast), true);
        }) {}

  [[nodiscard]] rt::Kernel kernel(int number) const { return tiers_.kernels()[number]; }

  Calls run(rt::Kernel code, std::int64_t begin, std::int64_t end) {
    code(nullptr, begin, end, this);
    return std::exchange(calls_, {});
  }

  int compilations = 0;

 private:
  static rt::Descriptor descriptor() {
    static constexpr rt::Step step{rt::Action::Run, flow, 1, {}};
    rt::Descriptor model{};
    model.tick = {&step, 1};
    return model;
  }

  static std::int64_t listen(Worker* worker, std::int64_t, std::int64_t tier, std::int64_t begin, std::int64_t end) {
    auto& self = static_cast<Listener&>(*worker);
    self.calls_.emplace_back(tier, begin, end);
    std::this_thread::sleep_for(self.delay_);
    return 0;
  }

  jit::Nanoseconds delay_;
  Calls calls_;
  jit::Tiers tiers_;
};

TEST_CASE("a short run stays on quick code, and only flow kernels go in slices") {
  Listener listener(1h, 0ns);
  CHECK(listener.run(listener.kernel(flow), 8, 50) == Calls{{Quick, 8, 16}, {Quick, 16, 32}, {Quick, 32, 50}});
  CHECK(listener.run(listener.kernel(rule), 0, 50) == Calls{{Quick, 0, 50}});
  CHECK(listener.compilations == 0);
}

TEST_CASE("fast code takes over in the middle of a range, once and for every kernel") {
  Listener listener(1ms, 2ms);
  const rt::Kernel stub = listener.kernel(rule);
  CHECK(listener.run(listener.kernel(flow), 0, 50) == Calls{{Quick, 0, 8}, {Fast, 8, 50}});
  CHECK(listener.kernel(rule) != stub);
  CHECK(listener.run(listener.kernel(rule), 0, 1) == Calls{{Fast, 0, 1}});
  CHECK(listener.run(stub, 0, 1) == Calls{{Fast, 0, 1}});
  CHECK(listener.compilations == 1);
}

TEST_CASE("a range that is sure to take long never runs on quick code") {
  Listener listener(1ms, 0ns);
  CHECK(listener.run(listener.kernel(rule), 0, 2'000'000) == Calls{{Fast, 0, 2'000'000}});
}

TEST_CASE("a small module is optimised at once") { CHECK(jit::patience_for(telling_module(Quick)) == 0ns); }

}  // namespace
}  // namespace oikos::testing
