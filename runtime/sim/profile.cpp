#include "runtime/sim/profile.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <numeric>
#include <span>
#include <vector>

#include "runtime/sim/data/text.h"

namespace oikos::sim {
namespace {

using Seconds = std::chrono::duration<double>;
using Times = std::map<std::string, Seconds>;
using Line = std::pair<std::string, Seconds>;

constexpr std::size_t most_lines = 20;

struct Accounts {
  Times entities, nodes, values, exchanges;
};

Accounts share_out(const rt::World& world, const rt::Timings& timings) {
  const rt::Descriptor& model = world.model();
  // A table that has died out has still taken time.
  const auto work_of = [&](const rt::Share& share) {
    return static_cast<double>(std::max<std::int64_t>(world.rows(share.cost.table), 1)) * share.cost.operations;
  };
  std::vector<double> work(model.kernels.count);
  for (const rt::Share& share : model.shares) work[share.kernel] += work_of(share);
  std::vector<bool> is_rule(model.kernels.count);
  for (const rt::Rule& rule : model.rules) is_rule[rule.kernel] = true;

  Accounts accounts;
  for (const rt::Share& share : model.shares) {
    const Seconds time = timings.kernels[share.kernel] * (work_of(share) / work[share.kernel]);
    const std::string entity = model.tables[share.table].name;
    const std::string prefix = share.table == rt::world_table ? "" : entity + ".";
    accounts.entities[entity] += time;
    (is_rule[share.kernel] ? accounts.exchanges[share.name] : accounts.values[prefix + share.name]) += time;
    const std::string node = share.node;
    for (std::size_t dot = node.find('.'); dot != std::string::npos; dot = node.find('.', dot + 1)) {
      accounts.nodes[prefix + node.substr(0, dot)] += time;
    }
  }
  return accounts;
}

std::string fixed(double number, int width, int decimals) {
  std::array<char, 32> digits{};
  std::snprintf(digits.data(), digits.size(), "%*.*f", width, decimals, number);
  return digits.data();
}

class Printer {
 public:
  Printer(std::int64_t ticks, Seconds spent) : ticks_(static_cast<double>(ticks)), spent_(spent) {}

  /// A tick's part of `time`, always in the unit that suits a whole tick.
  [[nodiscard]] std::string per_tick(Seconds time, int width = 0) const {
    const bool short_tick = spent_ / ticks_ < std::chrono::milliseconds(1);
    return fixed(time.count() / ticks_ * (short_tick ? 1e6 : 1e3), width, 3) + (short_tick ? " us" : " ms");
  }

  [[nodiscard]] std::string section(const std::string& title, std::span<const Line> lines) const {
    std::string text = lines.empty() ? "" : title + ":\n";
    for (const auto& [name, time] : lines) {
      text += per_tick(time, 10) + fixed(100 * (time / spent_), 7, 1) + "%  " + printable(name) + "\n";
    }
    return text;
  }

  [[nodiscard]] std::string ranking(const std::string& title, const Times& times) const {
    std::vector<Line> lines(times.begin(), times.end());
    std::ranges::sort(lines, {},
                      [](const Line& line) { return std::pair(-line.second, std::string_view(line.first)); });
    if (lines.size() <= most_lines) return section(title, lines);
    return section(title + ", the first " + std::to_string(most_lines) + " of " + std::to_string(lines.size()),
                   std::span(lines).first(most_lines));
  }

 private:
  double ticks_;
  Seconds spent_;
};

std::string counted(std::int64_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

}  // namespace

std::string profile_text(const rt::World& world, const rt::Timings& timings, std::int64_t ticks,
                         rt::Clock::duration spent) {
  if (ticks == 0) return "profile: no tick was run\n";
  const Accounts accounts = share_out(world, timings);
  const auto measured =
      std::reduce(timings.kernels.begin(), timings.kernels.end(), timings.settling + timings.regrouping);
  const std::array<Line, 4> runtime{{{"settling", timings.settling},
                                     {"regrouping", timings.regrouping},
                                     {"reports, scenarios and the rest", spent - measured},
                                     {"waiting for workers, within the above", timings.waiting}}};
  const Printer printer(ticks, spent);
  return "profile: " + printer.per_tick(spent) + " a tick, over " + counted(ticks, "tick") + " on " +
         counted(world.threads_started() + 1, "thread") + "\n" + printer.ranking("by entity", accounts.entities) +
         printer.ranking("by node", accounts.nodes) + printer.ranking("by value", accounts.values) +
         printer.ranking("by exchange", accounts.exchanges) + printer.section("in the runtime", runtime);
}

std::string view_profile_text(const ViewTimes& views) {
  const auto micro = [](Seconds time) { return fixed(time.count() * 1e6, 0, 1) + " us"; };
  std::string text;
  for (auto [name, times] : views) {
    text += "view " + printable(name) + ": " + counted(std::ssize(times), "answer") + ", first " + micro(times.front());
    std::ranges::sort(times);
    text += ", median " + micro(times[times.size() / 2]) + ", 99th percentile " +
            micro(times[times.size() * 99 / 100]) + "\n";
  }
  return text;
}

}  // namespace oikos::sim
