#include "runtime/core/verifier.h"

#include <algorithm>
#include <utility>

namespace oikos::rt {

Verifier::Verifier(State& state, Runner& runner)
    : Worker{serve},
      state_(state),
      runner_(runner),
      kernels_(state.model.tables.count),
      is_param_(state.model.columns.count) {
  for (const Step& step : state.model.invariants) kernels_[step.other].push_back(step.subject);
  for (const Value& value : state.model.values) {
    if (value.role != Role::Param) continue;
    for (const Part& part : value.parts) {
      is_param_[part.value.column] = true;
      if (part.present.column >= 0) is_param_[part.present.column] = true;
    }
  }
}

std::optional<Breach> Verifier::verify(std::span<const Change> changes) {
  find_written(changes);
  if (written_.empty() && !param_step_) return std::nullopt;
  run(world_table, 0, 1);
  if (param_step_) {
    for (std::int32_t table = world_table + 1; table < state_.model.tables.count; ++table) {
      if (state_.roster.slots(table) > 0) run(table, 0, state_.roster.slots(table));
    }
  } else {
    for (const Written row : written_) {
      if (row.table != world_table) run(row.table, row.slot, row.slot + 1);
    }
  }
  return std::exchange(breach_, std::nullopt);
}

void Verifier::find_written(std::span<const Change> changes) {
  written_.clear();
  param_step_.reset();
  for (const Change& change : changes) {
    std::int32_t table = change.subject;
    if (change.kind == Change::Kind::Write) {
      table = state_.model.columns[change.subject].table;
      if (table == world_table && is_param_[change.subject]) param_step_ = change.step;
    } else if (change.kind == Change::Kind::Link) {
      table = state_.links[change.subject].column.table();
    } else if (change.kind != Change::Kind::Birth) {
      continue;
    }
    if (!kernels_[table].empty()) written_.push_back({table, change.slot, change.step});
  }
  std::ranges::sort(written_, std::greater());
  const auto same_row = [](Written a, Written b) { return a.table == b.table && a.slot == b.slot; };
  written_.erase(std::unique(written_.begin(), written_.end(), same_row), written_.end());
}

void Verifier::run(std::int32_t table, std::int64_t begin, std::int64_t end) {
  for (const std::int32_t kernel : kernels_[table])
    state_.model.kernels[kernel](state_.storage.cells(), begin, end, this);
}

std::int64_t Verifier::serve(Worker* self, std::int64_t service, std::int64_t a, std::int64_t b, std::int64_t c) {
  auto& verifier = static_cast<Verifier&>(*self);
  if (static_cast<Service>(service) != Service::Fault) {
    return verifier.runner_.answer(static_cast<Service>(service), a, b, c);
  }
  verifier.consider(a, b, c);
  return 0;
}

/// An invariant that faults is not known to hold, so that is a breach too.
void Verifier::consider(std::int64_t guard, std::int64_t site, std::int64_t slot) {
  const Written row{state_.model.guards[static_cast<std::int32_t>(guard)].table, static_cast<std::int32_t>(slot),
                    INT32_MAX};
  if (state_.roster.is_dead(row.table, slot)) return;
  std::optional<std::int32_t> step = param_step_;
  const auto found = std::ranges::lower_bound(written_, row, std::greater());
  if (found != written_.end() && found->table == row.table && found->slot == row.slot) {
    step = std::max(step.value_or(found->step), found->step);
  }
  if (!step) return;
  Fault fault = fault_at(state_, guard, site, slot);
  if (!breach_ || *step < breach_->step || (*step == breach_->step && fault.precedes(breach_->fault))) {
    breach_ = {*step, std::move(fault)};
  }
}

}  // namespace oikos::rt
