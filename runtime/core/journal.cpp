#include "runtime/core/journal.h"

namespace oikos::rt {

void Journal::tell_observer() {
  for (const Change& change : changes_) {
    if (change.kind == Change::Kind::EventPart) {
      event_.push_back(change.key != 0 ? std::optional(change.bits) : std::nullopt);
    } else if (change.kind == Change::Kind::Event) {
      observer_->event(change.subject, event_);
      event_.clear();
    } else if (change.kind == Change::Kind::Transfer) {
      observer_->transfer(change.subject, change.key, change.slot, change.bits);
    } else if (change.kind == Change::Kind::Outcome) {
      observer_->outcome(change.subject, static_cast<Outcome>(change.key));
    }
  }
}

}  // namespace oikos::rt
