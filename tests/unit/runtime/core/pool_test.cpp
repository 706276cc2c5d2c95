#include "runtime/core/pool.h"

#include <catch2/catch.hpp>
#include <random>

namespace oikos::rt {
namespace {

TEST_CASE("each chunk runs once, within its own batch", "[pool]") {
  Pool pool(GENERATE(1, 2, 7));
  std::mt19937 random(3);
  for (int batch = 0; batch < 2000; ++batch) {
    // Plain ints that die with the batch, so that a sanitizer sees any worker that is early or late.
    std::vector<int> calls(random() % 40);
    std::vector<int> by_thread(pool.threads());
    pool.run(static_cast<std::int32_t>(calls.size()), [&](std::int32_t chunk, std::int32_t thread) {
      ++calls[chunk];
      ++by_thread.at(thread);
    });
    REQUIRE(calls == std::vector(calls.size(), 1));
  }
}

TEST_CASE("threads start only when there is a chunk for them", "[pool]") {
  Pool pool(8);
  pool.run(1, [](std::int32_t, std::int32_t) {});
  CHECK(pool.started() == 0);
  pool.run(3, [](std::int32_t, std::int32_t) {});
  CHECK(pool.started() == 2);
}

TEST_CASE("the caller takes the chunks that a stuck worker has not, and waits for the one that it has", "[pool]") {
  constexpr int chunks = 20;
  Pool pool(2);
  std::atomic<bool> taken = false;
  std::atomic<int> by_caller = 0;
  int by_worker = 0;
  pool.run(chunks, [&](std::int32_t, std::int32_t thread) {
    if (thread == 0) {
      while (!taken) std::this_thread::yield();
      ++by_caller;
    } else {
      taken = true;
      while (by_caller < chunks - 1) std::this_thread::yield();
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      ++by_worker;
    }
  });
  CHECK(by_caller == chunks - 1);
  CHECK(by_worker == 1);
}

TEST_CASE("a sleeping worker wakes for a later batch", "[pool]") {
  Pool pool(2);
  std::atomic<int> shared_batches = 0;
  while (shared_batches < 3) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    std::atomic<bool> shared = false;
    pool.run(2, [&](std::int32_t, std::int32_t thread) {
      if (thread != 0) shared = true;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    });
    if (shared) ++shared_batches;
  }
  CHECK(pool.started() == 1);
}

}  // namespace
}  // namespace oikos::rt
