#include "runtime/core/pool.h"

#include <algorithm>
#include <utility>

namespace oikos::rt {
namespace {

/// About what it costs to sleep and be woken.
constexpr std::chrono::microseconds spin_time{30};

/// After time in which sharing did not pay, the caller works alone for this many times as long.
constexpr int rest_factor = 16;
constexpr std::chrono::milliseconds longest_rest{100};

/// Even short batches give a sleeping worker time to wake, over this many.
constexpr int most_lone_batches = 16;

}  // namespace

template <class Ready>
void Pool::Signal::wait(Ready ready) {
  const auto deadline = Clock::now() + spin_time;
  while (Clock::now() < deadline) {
    if (ready()) return;
  }
  std::unique_lock lock(mutex_);
  ++sleepers_;
  condition_.wait(lock, ready);
  --sleepers_;
}

void Pool::Signal::wake() {
  if (sleepers_ == 0) return;
  // Once the lock has been held, a sleeper has either seen the change or begun to wait.
  mutex_.lock();
  mutex_.unlock();
  condition_.notify_all();
}

Pool::~Pool() {
  stopping_ = true;
  opened_.wake();
  for (std::thread& worker : workers_) worker.join();
}

Clock::duration Pool::run_job(std::int32_t chunks, Job job) {
  const std::int32_t sharing = std::min(threads(), chunks);
  if (sharing < 2 || Clock::now() < alone_until_) {
    for (std::int32_t chunk = 0; chunk < chunks; ++chunk) job.call(job.context, chunk, 0);
    return {};
  }
  while (started() + 1 < sharing) workers_.emplace_back([this, thread = started() + 1] { serve(thread); });

  job_ = job;
  const auto opened = Clock::now();
  open_batch(chunks, sharing);
  const std::int32_t taken = take_chunks(0);
  const auto closed = Clock::now();
  finished_.wait([this] { return unfinished_ == 0; });
  const auto finished = Clock::now();

  // A wait longer than the workers' whole share of the work means that the machine is busy.
  const Clock::duration waited = finished - closed;
  if (waited > (closed - opened) * (sharing - 1)) rest(waited);

  // So does batch after batch that falls to one side alone: the threads are taking turns on one core.
  const bool lone = taken == 0 || taken == chunks;
  streak_ = lone ? Streak{streak_.batches + 1, streak_.time + (finished - opened)} : Streak{};
  if (streak_.batches == most_lone_batches) rest(std::exchange(streak_, {}).time);
  return waited;
}

void Pool::rest(Clock::duration wasted) {
  alone_until_ = Clock::now() + std::min<Clock::duration>(wasted * rest_factor, longest_rest);
}

void Pool::open_batch(std::int32_t chunks, std::int32_t threads) {
  const auto first_of = [&](std::int64_t thread) { return static_cast<std::int32_t>(thread * chunks / threads); };
  unfinished_ = chunks;
  for (std::int32_t thread = 0; thread < threads; ++thread) {
    shares_[thread].left = {first_of(thread), first_of(thread + 1)};
  }
  ++batch_;
  opened_.wake();
}

std::int32_t Pool::take_chunks(std::int32_t thread) {
  std::int32_t taken = 0;
  for (std::int32_t turn = 0; turn < threads(); ++turn) {
    std::atomic<Range>& share = shares_[(thread + turn) % threads()].left;
    for (Range left = share; left.next < left.end; left = share) {
      // The owner takes from the front, and others from the back.
      const Range rest = turn == 0 ? Range{left.next + 1, left.end} : Range{left.next, left.end - 1};
      if (!share.compare_exchange_weak(left, rest)) continue;
      job_.call(job_.context, turn == 0 ? left.next : rest.end, thread);
      if (--unfinished_ == 0) finished_.wake();
      ++taken;
    }
  }
  return taken;
}

void Pool::serve(std::int32_t thread) {
  while (!stopping_) {
    const std::uint32_t seen = batch_;
    take_chunks(thread);
    opened_.wait([&] { return batch_ != seen || stopping_; });
  }
}

}  // namespace oikos::rt
