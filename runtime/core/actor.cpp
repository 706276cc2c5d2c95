#include "runtime/core/actor.h"

#include <utility>

#include "runtime/core/lineage.h"

namespace oikos::rt {

Actor::Actor(State& state, Runner& runner, Faults& faults, std::function<void(std::int64_t)> run_ticks)
    : Worker{serve},
      state_(state),
      runner_(runner),
      faults_(faults),
      run_ticks_(std::move(run_ticks)),
      journal_(state.storage.integer(step_cell)),
      editor_(state, journal_),
      verifier_(state, runner),
      composer_(state) {}

void Actor::run_rules() {
  const Composer::Scope messages(composer_);
  for (const Rule& rule : state_.model.rules) {
    const std::int64_t rows = rule.table == world_table ? 1 : state_.roster.settled_rows(rule.table);
    const Stopwatch stopwatch(state_.timings, state_.timings.kernels[rule.kernel]);
    if (rows > 0) run_kernel(rule.kernel, rows);
  }
}

std::optional<ScriptFailure> Actor::run_script(const Script& script) {
  in_script_ = true;
  run_faulted_ = false;
  run_kernel(script.kernel, 1);
  in_script_ = false;
  runner_.excuse(false);
  causes_.clear();
  if (!failure_ && faults_.first_error) return ScriptFailure{*faults_.first_error};
  return std::exchange(failure_, std::nullopt);
}

std::optional<std::int64_t> Actor::run_view(const View& view, std::int64_t arguments) {
  run_kernel(view.kernel, arguments);
  return std::exchange(answer_, std::nullopt);
}

void Actor::observe(Observer* observer, Interests interests) {
  journal_.set_observer(observer);
  keeps_events_ = interests.events;
  state_.storage.integer(ledger_cell) = interests.ledger ? 1 : 0;
}

void Actor::run_kernel(std::int32_t kernel, std::int64_t rows) {
  state_.model.kernels[kernel](state_.storage.cells(), 0, rows, this);
  while (journal_.is_open()) editor_.roll_back();  // A script may fail half-way through a step.
  journal_.flush();
}

/// Nearly every attempt calls these, so they are kept apart from all that needs more registers.
std::int64_t Actor::serve(Worker* self, std::int64_t service, std::int64_t a, std::int64_t b, std::int64_t c) {
  auto& actor = static_cast<Actor&>(*self);
  switch (static_cast<Service>(service)) {
    case Service::Note:
      actor.editor_.note({static_cast<std::int32_t>(a), static_cast<std::int32_t>(b)}, c);
      return 0;
    case Service::Begin:
      actor.journal_.begin();
      return 0;
    case Service::Commit:
      actor.journal_.commit();
      return 0;
    case Service::Rollback:
      actor.editor_.roll_back();
      return 0;
    default:
      return actor.serve_rest(static_cast<Service>(service), a, b, c);
  }
}

std::int64_t Actor::serve_rest(Service service, std::int64_t a, std::int64_t b, std::int64_t c) {
  const auto subject = static_cast<std::int32_t>(a);
  switch (service) {
    case Service::Fault:
      return fault(a, b, c);

    case Service::Recall:
      return editor_.recall(subject, b);
    case Service::Members:
      state_.links.group(a).list(b);
      break;
    case Service::Headcount:
      return state_.links.group(a).count(b);
    case Service::Ranked:
      return state_.roster.ranked(subject, b);
    case Service::LiveRows:
      state_.roster.list_live(subject);
      break;
    case Service::Put:
      lists_.put(a, b, c);
      return b + 1;
    case Service::Get:
      return lists_.get(a, b);
    case Service::Shuffle:
      lists_.shuffle(a, b, c);
      break;
    case Service::Append:
      return composer_.append(a, {b}, Tag::of(c));
    case Service::Spell:
      return composer_.spell(a);
    case Service::Seal:
      return composer_.seal(a);
    case Service::Length:
      return std::ssize(composer_.array(a));
    case Service::Item:
      return b >= 0 && b < std::ssize(composer_.array(a)) ? composer_.array(a)[b].integer : 0;
    case Service::Answer:
      answer_ = a;
      break;
    case Service::Verify:
      return verify();
    case Service::SetLink:
      if (state_.links[a].acyclic && closes_loop(state_, state_.links[a], b, c)) return 0;
      editor_.set_link(state_.links[a], b, c);
      return 1;
    case Service::Spawn:
      return editor_.spawn(subject);
    case Service::AddKey:
      return editor_.add_key(subject, b) ? 1 : 0;
    case Service::Remove:
      return editor_.remove(subject, b) ? 1 : 0;
    case Service::Emit:
      if (keeps_events_) emit(subject);
      break;
    case Service::Transfer:
      journal_.add(Change::Kind::Transfer, a, c >> 32, c, {b});
      break;
    case Service::Count:
      journal_.add(Change::Kind::Outcome, a, b);
      if (!journal_.is_open()) journal_.flush();
      break;
    case Service::Run:
      return run_ticks(a) ? 1 : 0;
    case Service::Excuse:
      runner_.excuse(a != 0);
      break;
    case Service::Fail:
      if (!failure_ && !run_faulted_) fail(a, b);
      break;
    default:
      return runner_.answer(service, a, b, c);
  }
  return 0;
}

/// Live kernels run in order, so the first fault is the first to happen.
std::int64_t Actor::fault(std::int64_t guard, std::int64_t site, std::int64_t slot) {
  const Severity severity = state_.model.sites[static_cast<std::int32_t>(site)].severity;
  if (in_script_) remember(fault_at(state_, guard, site, slot));
  if (severity == Severity::Refusal) return 0;
  if (runner_.excused()) return 1;
  Fault fault = fault_at(state_, guard, site, slot);
  fault.error = in_script_ && severity == Severity::Error;
  Faults one;
  one.add(fault);
  faults_.append(state_, one);
  return 1;
}

std::int64_t Actor::verify() {
  const std::optional<Breach> breach = verifier_.verify(journal_.latest());
  if (!breach) return 0;
  state_.storage.integer(step_cell) = breach->step;
  if (in_script_) remember(breach->fault);
  return breach->fault.site + 1;
}

void Actor::emit(std::int32_t value) {
  for (const Part& part : state_.model.values[value].parts) {
    const std::optional<Cell> cell = state_.storage.reader(part)[0];
    journal_.add(Change::Kind::EventPart, 0, cell ? 1 : 0, 0, cell.value_or(Cell{}));
  }
  journal_.add(Change::Kind::Event, value);
}

bool Actor::run_ticks(std::int64_t ticks) {
  journal_.flush();
  in_script_ = false;
  run_ticks_(ticks);
  in_script_ = true;
  run_faulted_ = faults_.count > 0;
  return !run_faulted_;
}

void Actor::fail(std::int64_t site, std::int64_t cause) {
  const auto described = [this](std::int64_t at) {
    Fault fault = fault_at(state_, -1, at, 0);
    describe(state_, fault);
    return fault;
  };
  failure_ = {described(site), faults_.first};
  if (cause == 0) return;
  const auto remembered = causes_.find(static_cast<std::int32_t>(cause - 1));
  failure_->cause = remembered != causes_.end() ? remembered->second : described(cause - 1);
}

void Actor::remember(Fault cause) {
  describe(state_, cause);
  const std::int32_t site = cause.site;
  causes_[site] = std::move(cause);
}

}  // namespace oikos::rt
