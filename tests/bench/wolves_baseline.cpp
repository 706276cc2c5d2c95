// wolves.oik in plain C++, with other random numbers. Takes the width and the number of ticks, and prints the last row.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr int regrowth_time = 20;
constexpr double grass_energy = 5;
constexpr double sheep_energy = 15;
constexpr double sheep_fertility = 0.1;
constexpr double wolf_fertility = 0.05;
constexpr int nobody = -1;

// A linear congruential generator, of which only the high bits are used.
class Random {
 public:
  int below(int limit) { return static_cast<int>(next() * limit >> 32); }
  double fraction() { return static_cast<double>(next()) * 0x1p-32; }

 private:
  std::uint64_t next() {
    state_ = state_ * 6364136223846793005U + 1;
    return state_ >> 32;
  }

  std::uint64_t state_ = 1;
};

struct Animal {
  int x;
  int y;
  double energy;
};

class World {
 public:
  explicit World(int width)
      : width_(width), wait_(static_cast<std::size_t>(width) * width), first_sheep_(wait_.size()) {
    for (int& wait : wait_) wait = random_.below(2) == 0 ? 0 : 1 + random_.below(regrowth_time);
    grass_ = static_cast<int>(std::ranges::count(wait_, 0));
    sheep_ = scatter(width * width / 10, 2 * grass_energy);
    wolves_ = scatter(width * width / 20, 2 * sheep_energy);
  }

  void step() {
    grow_grass();
    live(sheep_, sheep_fertility, [this](int cell) { return graze(cell); });
    list_sheep();
    live(wolves_, wolf_fertility, [this](int cell) { return hunt(cell); });
    std::erase_if(sheep_, is_dead);
    std::erase_if(wolves_, is_dead);
  }

  [[nodiscard]] double sheep() const { return static_cast<double>(sheep_.size()); }
  [[nodiscard]] double wolves() const { return static_cast<double>(wolves_.size()); }
  [[nodiscard]] double grass() const { return grass_; }

 private:
  static bool is_dead(const Animal& animal) { return animal.energy <= 0; }

  [[nodiscard]] int cell_of(const Animal& animal) const { return animal.y * width_ + animal.x; }

  [[nodiscard]] int wrap(int coordinate) const {
    if (coordinate < 0) return width_ - 1;
    return coordinate == width_ ? 0 : coordinate;
  }

  std::vector<Animal> scatter(int count, double most_energy) {
    std::vector<Animal> animals(count);
    for (Animal& animal : animals) {
      animal = {.x = random_.below(width_), .y = random_.below(width_), .energy = random_.fraction() * most_energy};
    }
    return animals;
  }

  void grow_grass() {
    int grown = 0;
    for (int& wait : wait_) {
      wait = std::max(wait - 1, 0);
      grown += wait == 0 ? 1 : 0;
    }
    grass_ = grown;
  }

  // The young go at the end, and first move in the next tick. The dead stay until the end of this one.
  void live(std::vector<Animal>& animals, double fertility, auto eat) {
    const std::size_t adults = animals.size();
    for (std::size_t i = 0; i < adults; ++i) {
      Animal& animal = animals[i];
      const int direction = random_.below(9);
      animal.x = wrap(animal.x + direction % 3 - 1);
      animal.y = wrap(animal.y + direction / 3 - 1);
      animal.energy += eat(cell_of(animal)) - 1;
      if (!is_dead(animal) && random_.fraction() < fertility) {
        animal.energy /= 2;
        animals.push_back(animal);
      }
    }
  }

  double graze(int cell) {
    if (wait_[cell] > 0) return 0;
    wait_[cell] = regrowth_time;
    --grass_;
    return grass_energy;
  }

  void list_sheep() {
    std::ranges::fill(first_sheep_, nobody);
    const int count = static_cast<int>(sheep_.size());
    next_sheep_.resize(count);
    for (int i = 0; i < count; ++i) {
      if (is_dead(sheep_[i])) continue;
      int& first = first_sheep_[cell_of(sheep_[i])];
      next_sheep_[i] = first;
      first = i;
    }
  }

  double hunt(int cell) {
    int count = 0;
    for (int i = first_sheep_[cell]; i != nobody; i = next_sheep_[i]) ++count;
    if (count == 0) return 0;
    int* prey = &first_sheep_[cell];
    for (int skip = random_.below(count); skip > 0; --skip) prey = &next_sheep_[*prey];
    sheep_[*prey].energy = 0;
    *prey = next_sheep_[*prey];
    return sheep_energy;
  }

  int width_;
  int grass_ = 0;
  Random random_;
  std::vector<int> wait_;         // For each cell, the ticks until its grass is grown.
  std::vector<int> first_sheep_;  // For each cell, the head of a list that runs through next_sheep_.
  std::vector<int> next_sheep_;
  std::vector<Animal> sheep_;
  std::vector<Animal> wolves_;
};

}  // namespace

int main(int argc, char** argv) {
  World world(argc > 1 ? std::atoi(argv[1]) : 100);
  const int ticks = argc > 2 ? std::atoi(argv[2]) : 100;
  double sheep = 0;
  double wolves = 0;
  double grass = 0;
  for (int tick = 0; tick < ticks; ++tick) {
    if (world.sheep() == 0 || world.wolves() == 0) {
      std::fprintf(stderr, "a species has died out by tick %d\n", tick);
      return EXIT_FAILURE;
    }
    sheep += world.sheep();
    wolves += world.wolves();
    grass += world.grass();
    world.step();
  }
  std::printf("%d,%.17g,%.17g,%.17g\n", ticks - 1, sheep / ticks, wolves / ticks, grass / ticks);
}
