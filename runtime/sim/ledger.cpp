#include "runtime/sim/ledger.h"

#include "runtime/sim/cell_text.h"
#include "runtime/sim/data/text.h"

namespace oikos::sim {
namespace {

/// The outside of the economy, where `add` takes from and `take` puts.
constexpr std::int32_t outside = -1;

std::string text_of(const Total& total) {
  std::string text;
  if (total.real != 0 || total.whole == 0) {
    append_real(text, total.real + static_cast<double>(total.whole));
    return text;
  }
  // Nothing in the standard library prints 128 bits.
  for (__int128 rest = total.whole < 0 ? -total.whole : total.whole; rest > 0; rest /= 10) {
    text.insert(0, 1, static_cast<char>('0' + rest % 10));
  }
  return total.whole < 0 ? '-' + text : text;
}

std::string signed_text_of(const Total& total) {
  const std::string text = text_of(total);
  return text.starts_with('-') || text == "0" ? text : '+' + text;
}

/// Numbers each key of each stored value, in the order declared.
class Fields {
 public:
  explicit Fields(const rt::Descriptor& model) {
    for (const rt::Value& value : model.values) {
      if (value.source != rt::Source::State) continue;
      const std::string table = value.table == rt::world_table ? "" : std::string(model.tables[value.table].name) + ".";
      for (const rt::Part& part : value.parts) {
        numbers_[{part.value.column, part.value.key}] = static_cast<std::int32_t>(names_.size());
        names_.push_back(printable(table + value.name + part.suffix));
      }
    }
  }

  [[nodiscard]] std::int32_t find(std::int32_t column, std::int32_t key) const {
    return column < 0 ? outside : numbers_.at({column, key});
  }

  const std::string& operator[](std::int32_t field) const { return names_[field]; }

 private:
  std::map<std::pair<std::int32_t, std::int32_t>, std::int32_t> numbers_;
  std::vector<std::string> names_;
};

/// What one cause did, by the fields that it went from and to.
using Flows = std::map<std::pair<std::int32_t, std::int32_t>, Total>;

struct Cause {
  std::string name;
  std::string outcomes{};
  Flows flows{};
};

std::string by_cause(const std::vector<Cause>& causes, const Fields& fields) {
  std::string text = "ledger by exchange:\n";
  for (const Cause& cause : causes) {
    text += "  " + cause.name + ":" + cause.outcomes + "\n";
    for (const auto& [ends, total] : cause.flows) {
      const auto [from, to] = ends;
      text += from == outside ? "    added " : to == outside ? "    took " : "    moved ";
      text += text_of(total);
      if (from != outside) text += " from " + fields[from];
      if (to != outside) text += " to " + fields[to];
      text += '\n';
    }
  }
  return text;
}

/// A move between two rows' same field is neither a source of it nor a sink.
std::string by_field(const std::vector<Cause>& causes, const Fields& fields) {
  struct Account {
    Total net;
    std::string sources, sinks;
  };
  std::map<std::int32_t, Account> accounts;
  for (const Cause& cause : causes) {
    for (const auto& [ends, total] : cause.flows) {
      const auto [from, to] = ends;
      if (from == to) continue;
      const std::string line = text_of(total) + " by " + cause.name;
      if (to != outside) {
        accounts[to].net += total;
        accounts[to].sources += "    +" + line + (from != outside ? ", from " + fields[from] : "") + "\n";
      }
      if (from != outside) {
        accounts[from].net += -total;
        accounts[from].sinks += "    -" + line + (to != outside ? ", to " + fields[to] : "") + "\n";
      }
    }
  }
  std::string text = accounts.empty() ? "" : "ledger by field:\n";
  for (const auto& [field, account] : accounts) {
    text += "  " + fields[field] + ": net " + signed_text_of(account.net) + "\n" + account.sources + account.sinks;
  }
  return text;
}

}  // namespace

void Ledger::add(std::int32_t transfer, std::int32_t from_key, std::int32_t to_key, rt::Cell amount) {
  const Total total = model_.transfers[transfer].kind == rt::Kind::Int ? Total{amount.integer} : Total{0, amount.real};
  if (total.whole != 0 || total.real != 0) totals_[transfer][{from_key, to_key}] += total;
}

std::string Ledger::text() const {
  std::vector<Cause> causes;
  for (std::int32_t exchange = 0; exchange < model_.exchanges.count; ++exchange) {
    const auto [ok, failed, aborted] = outcomes_[exchange];
    causes.push_back({model_.exchanges[exchange], " " + std::to_string(ok) + " ok, " + std::to_string(failed) +
                                                      " failed, " + std::to_string(aborted) + " aborted"});
  }
  causes.push_back({"scenario " + printable(scenario_)});

  const Fields fields(model_);
  for (std::int32_t index = 0; index < model_.transfers.count; ++index) {
    const rt::Transfer& transfer = model_.transfers[index];
    Flows& flows = (transfer.exchange >= 0 ? causes[transfer.exchange] : causes.back()).flows;
    for (const auto& [keys, total] : totals_[index]) {
      flows[{fields.find(transfer.from, keys.first), fields.find(transfer.to, keys.second)}] += total;
    }
  }
  if (causes.back().flows.empty()) causes.pop_back();
  if (causes.empty()) return "ledger: the model has no exchanges\n";
  return by_cause(causes, fields) + by_field(causes, fields);
}

}  // namespace oikos::sim
