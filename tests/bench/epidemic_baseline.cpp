// epidemic.oik in plain C++. Takes the number of ticks and prints the last row.
#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
  constexpr double infectivity = 0.3;
  constexpr double duration = 5;
  constexpr double immunity = 200;
  constexpr double dt = 0.03125;
  const int ticks = argc > 1 ? std::atoi(argv[1]) : 100;
  double susceptible = 1000;
  double infectious = 5;
  double recovered = 0;
  for (int tick = 1; tick < ticks; ++tick) {
    const double succumbing = susceptible * infectious / 1000 * infectivity;
    const double recovering = infectious / duration;
    const double lapsing = recovered / immunity;
    susceptible += (lapsing - succumbing) * dt;
    infectious += (succumbing - recovering) * dt;
    recovered += (recovering - lapsing) * dt;
  }
  std::printf("%d,%.17g\n", ticks - 1, recovered + infectious);
}
