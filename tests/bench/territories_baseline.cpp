// territories.oik in plain C++ on the C library's pow, exp and log. Takes the number of ticks and prints the last row.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr int territory_count = 30'000;
constexpr double saving = 0.22;
constexpr double substitution = -0.4;

struct Territory {
  double share, room, reserves, capital, people, skill, smog, price;
};

struct Totals {
  double output = 0, people = 0, welfare = 0;
};

void step(Territory& t, Totals& totals) {
  const double energy = t.reserves * std::pow(t.price, 0.6);
  const double added = t.skill * std::pow(t.capital, t.share) * std::pow(t.people, 1 - t.share);
  const double blend = 0.9 * std::pow(added, substitution) + 0.1 * std::pow(energy, substitution);
  const double warming = 1.2 * std::log(1 + t.smog / 400);
  const double output = std::pow(blend, 1 / substitution) * std::exp(-0.01 * std::pow(warming, 2.6));
  const double income = (1 - saving) * output / t.people;
  const double log_income = std::log(income);
  const double births = 0.01 + 0.03 / (1 + std::exp(1.5 * log_income - 1));
  const double deaths = 0.008 + 0.02 * std::exp(-0.7 * income);
  totals.output += output;
  totals.people += t.people;
  totals.welfare += t.people * log_income;

  t.capital = 0.95 * t.capital + saving * output;
  t.people *= std::exp(births - deaths - 0.01 * std::pow(t.people / t.room, 1.5));
  t.skill = 0.99 * t.skill + 0.012 * std::pow(income, 0.3);
  t.smog = 0.98 * t.smog + 0.05 * energy;
  t.price *= std::exp(0.05 * std::log(0.4 * output / (energy * t.price)));
}

}  // namespace

int main(int argc, char** argv) {
  const int ticks = argc > 1 ? std::atoi(argv[1]) : 100;
  std::vector<Territory> territories;
  territories.reserve(territory_count);
  for (int id = 0; id < territory_count; ++id) {
    territories.push_back({0.25 + 0.001 * (id % 150), 200.0 + id % 900, 50.0 + id % 70, 300.0 + id % 500,
                           100.0 + id % 130, 1 + 0.01 * (id % 40), 10.0 + id % 25, 1 + 0.02 * (id % 30)});
  }
  Totals totals;
  for (int tick = 0; tick < ticks; ++tick) {
    totals = {};
    for (Territory& territory : territories) step(territory, totals);
  }
  std::printf("%d,%.17g,%.17g,%.17g\n", ticks - 1, totals.output, totals.people, totals.welfare);
}
