// The model in auction.oik, written by hand: sort each side of a book, and walk down both.
// Usage: auction_baseline [ticks [orders [orders for each account [markets]]]]. It prints the last tick's report.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <span>
#include <utility>
#include <vector>

namespace {

using Int = std::int64_t;
constexpr int goods = 8;
constexpr int coins = goods;  // What an account holds is its goods and then its coins.
using Holdings = std::array<Int, goods + 1>;

struct Order {
  Int step, mood, limit, size, filled;
  int owner, book;
  bool buys;

  [[nodiscard]] int spends() const { return buys ? coins : book % goods; }
  [[nodiscard]] Int cost() const { return buys ? limit : 1; }
};

struct Claim {
  Int want, remainder;
  int order;
};

struct Quote {
  Int limit, size;
  int order;
};

// The claims are in order of id.
void pro_rata(Int amount, Int total, std::vector<Claim>& claims) {
  Int left = amount;
  for (Claim& claim : claims) {
    claim.remainder = amount * claim.want % total;
    left -= claim.want = amount * claim.want / total;
  }
  std::ranges::sort(claims, [](const Claim& a, const Claim& b) {
    return a.remainder != b.remainder ? a.remainder > b.remainder : a.order < b.order;
  });
  for (Int i = 0; i < left; ++i) ++claims[i].want;
}

class Auction {
 public:
  Auction(Int count, Int each, Int markets)
      : each_(each), accounts_(count / each), prices_(goods * markets, 100), bids_(prices_.size()), asks_(bids_) {
    for (Int id = 0; id < std::ssize(accounts_); ++id) {
      accounts_[id].fill(200);
      accounts_[id][coins] = 20'000 + id % 1000;
    }
    for (Int id = 0; id < count; ++id) {
      const Int scatter = (id * id + 7 * id) % 1'000'003;
      orders_.push_back({2 * (scatter / 4096) + 77, scatter % 4096, 0, 0, 0, static_cast<int>(id / each),
                         static_cast<int>(id * markets / count * goods + scatter % goods), scatter / 8 % 2 == 0});
    }
  }

  std::array<Int, 4> tick() {
    Int cash = 0;
    Int grain = 0;
    for (Int id = 0; id < std::ssize(accounts_); ++id) {
      cash += accounts_[id][coins];
      grain += accounts_[id][0];
      place_orders(accounts_[id], id * each_);
    }
    Int volume = 0;
    Int prices = 0;
    for (std::size_t book = 0; book < prices_.size(); ++book) {
      volume += clear(bids_[book], asks_[book], prices_[book]);
      prices += prices_[book];
    }
    for (const Order& order : orders_) {
      const Int bought = order.buys ? order.filled : -order.filled;
      accounts_[order.owner][order.book % goods] += bought;
      accounts_[order.owner][coins] -= bought * prices_[order.book];
    }
    return {volume, prices, cash, grain};
  }

 private:
  void place_orders(Holdings& account, Int first) {
    for (Int& held : account) held -= held / 8;
    const std::span<Order> own(&orders_[first], each_);
    Holdings needed{};
    for (Order& order : own) {
      order.limit = 70 + order.mood % 64;
      order.size = 1 + order.mood / 64;
      order.filled = 0;
      order.mood = (order.mood + order.step) % 4096;
      needed[order.spends()] += order.size * order.cost();
    }
    for (int kind = 0; kind <= coins; ++kind) {
      if (needed[kind] <= account[kind]) continue;
      short_.clear();
      for (Order& order : own) {
        if (order.spends() == kind) short_.push_back(&order);
      }
      std::ranges::sort(short_, {},
                        [](Order* order) { return std::pair(order->buys ? -order->limit : order->limit, order); });
      Int left = account[kind];
      for (Order* order : short_) {
        const Int set_aside = order->cost() > account[kind] ? 0 : std::min(order->size * order->cost(), left);
        order->size = set_aside / order->cost();
        left -= set_aside;
      }
    }
    for (int i = 0; i < each_; ++i) {
      const Order& order = own[i];
      if (order.size == 0) continue;
      (order.buys ? bids_ : asks_)[order.book].push_back({order.limit, order.size, static_cast<int>(first + i)});
    }
    for (int kind = 0; kind <= coins; ++kind) account[kind] += kind == coins ? 2500 : 25;
  }

  Int clear(std::vector<Quote>& bids, std::vector<Quote>& asks, Int& price) {
    std::ranges::sort(bids, std::greater(), &Quote::limit);
    std::ranges::sort(asks, std::less(), &Quote::limit);
    Int volume = 0;
    Int low = 0;
    Int high = std::numeric_limits<Int>::max();
    auto bid = bids.begin();
    auto ask = asks.begin();
    for (Int bid_done = 0, ask_done = 0; bid != bids.end() && ask != asks.end() && bid->limit >= ask->limit;) {
      low = ask->limit;
      high = bid->limit;
      volume = std::min(bid_done + bid->size, ask_done + ask->size);
      if (bid_done + bid->size == volume) bid_done += (bid++)->size;
      if (ask_done + ask->size == volume) ask_done += (ask++)->size;
    }
    if (volume > 0) {
      if (bid != bids.end()) low = std::max(low, bid->limit);
      if (ask != asks.end()) high = std::min(high, ask->limit);
      price = std::clamp(price, low, high);
      fill(bids, volume);
      fill(asks, volume);
    }
    bids.clear();
    asks.clear();
    return volume;
  }

  void fill(const std::vector<Quote>& quotes, Int left) {
    for (auto first = quotes.begin(); left > 0;) {
      auto end = first;
      Int total = 0;
      for (; end != quotes.end() && end->limit == first->limit; ++end) total += end->size;
      if (total > left) {
        claims_.clear();
        for (; first != end; ++first) claims_.push_back({first->size, 0, first->order});
        pro_rata(left, total, claims_);
        for (const Claim& claim : claims_) orders_[claim.order].filled = claim.want;
      }
      for (; first != end; ++first) orders_[first->order].filled = first->size;
      left -= total;
    }
  }

  Int each_;
  std::vector<Holdings> accounts_;
  std::vector<Order> orders_;
  std::vector<Int> prices_;
  std::vector<std::vector<Quote>> bids_, asks_;
  std::vector<Claim> claims_;
  std::vector<Order*> short_;
};

}  // namespace

int main(int argc, char** argv) {
  const auto argument = [&](int place, Int otherwise) { return argc > place ? std::atoll(argv[place]) : otherwise; };
  const Int ticks = argument(1, 500);
  Auction auction(argument(2, 60'000), argument(3, 4), argument(4, 512));
  std::array<Int, 4> report{};
  for (Int tick = 0; tick < ticks; ++tick) report = auction.tick();
  std::printf("%ld", ticks - 1);
  for (const Int cell : report) std::printf(",%ld", cell);
  std::printf("\n");
}
