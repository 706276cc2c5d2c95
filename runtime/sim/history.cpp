#include "runtime/sim/history.h"

namespace oikos::sim {

History::History(rt::World& world, const Options& options) : events_(world) {
  if (!options.events.empty()) file_.emplace(nullptr, options.events);
  if (options.ledger) ledger_.emplace(world.model(), options.scenario);
  if (file_ || ledger_) world.observe(*this, {.events = file_.has_value(), .ledger = ledger_.has_value()});
}

void History::finish(const Console& console) {
  if (file_) {
    flush();
    file_->close();
  }
  if (ledger_) std::fputs(ledger_->text().c_str(), console.err);
}

void History::event(std::int32_t value, std::span<const std::optional<rt::Cell>> cells) {
  events_.append(lines_, value, cells);
}

void History::transfer(std::int32_t transfer, std::int32_t from_key, std::int32_t to_key, rt::Cell amount) {
  ledger_->add(transfer, from_key, to_key, amount);
}

void History::outcome(std::int32_t exchange, rt::Outcome outcome) { ledger_->count(exchange, outcome); }

void History::flush() {
  file_->write(lines_);
  lines_.clear();
}

}  // namespace oikos::sim
