#include "tests/unit/compiler/backends/trial.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "tests/unit/compiler/backends/random_module.h"
#include "tests/unit/compiler/backends/reference.h"

namespace oikos::testing {
namespace {

using Words = std::vector<std::int64_t>;

constexpr std::size_t inputs_per_kernel = 60;

struct Recorder : rt::Worker {
  explicit Recorder(rt::Cell* cells) : Worker{record}, cells(cells) {}

  static std::int64_t record(Worker* self, std::int64_t service, std::int64_t a, std::int64_t b, std::int64_t c) {
    Words& calls = static_cast<Recorder*>(self)->calls;
    calls.insert(calls.end(), {service, a, b, c});
    rt::Cell* cells = static_cast<Recorder*>(self)->cells;
    std::swap(cells[column_cells[0]], cells[column_cells[1]]);
    *static_cast<std::int64_t*>(cells[column_cells[0]].pointer) ^= b;
    ++cells[counter_cell].integer;
    return a ^ static_cast<std::int64_t>(calls.size());
  }

  rt::Cell* cells;
  Words calls;
};

/// The kernel's output, its columns and counter, then the arguments of its calls.
Words run(std::size_t seed, const std::function<std::remove_pointer_t<rt::Kernel>>& kernel) {
  Random random(seed);
  Words noise(input_count + rt::max_lanes);
  Words ints(noise.size());
  Words reals(noise.size());
  Words output(output_bytes / 8, 0x5555'5555'5555'5555);
  // Vectors divide differently when all their ints are small.
  const int shift = seed % 3 == 0 ? 12 : 0;
  std::ranges::generate(noise, [&] { return static_cast<std::int64_t>(random()); });
  std::ranges::generate(ints, [&] { return random_int(random) >> shift; });
  std::ranges::generate(reals, [&] { return random_real(random); });

  Words columns(ints.begin(), ints.begin() + (2 * column_bytes / 8));

  std::array<rt::Cell, counter_cell + 1> cells{{{.pointer = noise.data()},
                                                {.pointer = noise.data()},
                                                {.pointer = ints.data()},
                                                {.pointer = reals.data()},
                                                {.pointer = output.data()},
                                                {.pointer = columns.data()},
                                                {.pointer = &columns[column_bytes / 8]},
                                                {.integer = 0}}};
  Recorder recorder(cells.data());
  const auto begin = static_cast<std::int64_t>(random() % (input_count / 2));
  kernel(cells.data(), begin, begin / 2, &recorder);
  output.insert(output.end(), columns.begin(), columns.end());
  output.push_back(cells[counter_cell].integer);
  output.insert(output.end(), recorder.calls.begin(), recorder.calls.end());
  return output;
}

}  // namespace

Trial::Trial(const ir::Module& module) : kernel_count_(module.kernels.size()) {
  for (std::size_t seed = 0; seed < kernel_count_ * inputs_per_kernel; ++seed) {
    expected_.push_back(run(seed, [&](auto... arguments) { interpret(module, seed % kernel_count_, arguments...); }));
  }
}

std::string Trial::difference(std::span<const rt::Kernel> kernels) const {
  if (kernels.size() != kernel_count_) return fmt::format("{} kernels", kernels.size());
  for (std::size_t seed = 0; seed < expected_.size(); ++seed) {
    const Words actual = run(seed, kernels[seed % kernel_count_]);
    if (actual == expected_[seed]) continue;
    if (actual.size() != expected_[seed].size()) return fmt::format("input {}: the number of calls", seed);
    const auto [got, wanted] = std::ranges::mismatch(actual, expected_[seed]);
    return fmt::format("kernel {}, input {}, word {}: {:#x}, not {:#x}", seed % kernel_count_, seed,
                       got - actual.begin(), static_cast<std::uint64_t>(*got), static_cast<std::uint64_t>(*wanted));
  }
  return "";
}

}  // namespace oikos::testing
