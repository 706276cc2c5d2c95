// Shares numbered chunks of work among threads.
//
// Taking a chunk is the only way into a batch, so a batch closes as its last chunk is taken. The caller takes chunks
// too, and then waits for nothing but the chunks in others' hands: a worker that wakes late finds none, and delays
// nobody.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

#include "runtime/core/buffer.h"
#include "runtime/core/timings.h"

namespace oikos::rt {

class Pool {
 public:
  /// `threads` counts the caller's. The others start when there is first a chunk for them.
  explicit Pool(std::int32_t threads) : shares_(threads) {}
  ~Pool();

  [[nodiscard]] std::int32_t threads() const { return static_cast<std::int32_t>(shares_.size()); }
  [[nodiscard]] std::int32_t started() const { return static_cast<std::int32_t>(workers_.size()); }

  /// Calls `work(chunk, thread)` once for each chunk, and returns when all are done. The caller is thread 0.
  /// Gives the time that it spent waiting for the others.
  template <class Work>
  Clock::duration run(std::int32_t chunks, const Work& work) {
    const auto call = [](const void* context, std::int32_t chunk, std::int32_t thread) {
      (*static_cast<const Work*>(context))(chunk, thread);
    };
    return run_job(chunks, {call, &work});
  }

 private:
  struct Job {
    void (*call)(const void* context, std::int32_t chunk, std::int32_t thread);
    const void* context;
  };

  struct Range {
    alignas(8) std::int32_t next;
    std::int32_t end;
  };

  /// The chunks that one thread tries first. They are the same in each batch, so their rows stay in its cache.
  struct alignas(cache_line) Share {
    std::atomic<Range> left{};
  };

  /// The latest batches, in each of which the caller took all the chunks or none.
  struct Streak {
    int batches;
    Clock::duration time;
  };

  /// Spins briefly for a condition on atomics, then sleeps until whoever changes them calls `wake`.
  class Signal {
   public:
    template <class Ready>
    void wait(Ready ready);
    void wake();

   private:
    std::atomic<std::int32_t> sleepers_ = 0;
    std::mutex mutex_;
    std::condition_variable condition_;
  };

  Clock::duration run_job(std::int32_t chunks, Job job);
  void open_batch(std::int32_t chunks, std::int32_t threads);
  /// How many it took.
  std::int32_t take_chunks(std::int32_t thread);
  void rest(Clock::duration wasted);
  void serve(std::int32_t thread);

  std::vector<Share> shares_;
  Job job_{};  ///< A worker reads it only while it holds a chunk.
  alignas(cache_line) std::atomic<std::int32_t> unfinished_ = 0;
  Signal finished_;
  alignas(cache_line) std::atomic<std::uint32_t> batch_ = 0;
  std::atomic<bool> stopping_ = false;
  Signal opened_;
  Streak streak_{};
  Clock::time_point alone_until_{};
  std::vector<std::thread> workers_;
};

}  // namespace oikos::rt
