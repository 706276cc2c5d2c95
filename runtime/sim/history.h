// What a run keeps of its commands: --events and --ledger.
#pragma once

#include <optional>
#include <string>

#include "runtime/core/world.h"
#include "runtime/sim/events.h"
#include "runtime/sim/ledger.h"
#include "runtime/sim/output.h"
#include "runtime/sim/run.h"

namespace oikos::sim {

/// Members that write throw Failure.
class History final : rt::Observer {
 public:
  /// Opens the file of events. The world must not run once this has ended.
  History(rt::World& world, const Options& options);
  History(const History&) = delete;
  History& operator=(const History&) = delete;

  [[nodiscard]] bool has_events() const { return file_.has_value(); }

  /// Events wait in memory for this, since a failure to write must not pass through a kernel.
  void write_events() {
    if (lines_.size() >= buffer_size) flush();
  }

  /// Closes the file, and prints the ledger.
  void finish(const Console& console);

 private:
  static constexpr std::size_t buffer_size = 1 << 16;

  void event(std::int32_t value, std::span<const std::optional<rt::Cell>> cells) override;
  void transfer(std::int32_t transfer, std::int32_t from_key, std::int32_t to_key, rt::Cell amount) override;
  void outcome(std::int32_t exchange, rt::Outcome outcome) override;
  void flush();

  EventWriter events_;
  std::string lines_;
  std::optional<Output> file_;
  std::optional<Ledger> ledger_;
};

}  // namespace oikos::sim
