// Random commands on random schemas, against a reference that copies the world at each savepoint.
#include <catch2/catch.hpp>
#include <map>
#include <random>
#include <set>

#include "runtime/core/state_hash.h"
#include "tests/unit/runtime/core/sketch.h"

namespace oikos::rt {
namespace {

using Integers = std::vector<std::int64_t>;

/// Three tables that change, the first with a key, and one that is clustered by a link to the first.
constexpr std::int32_t keyed = 1, clustered = 4, table_count = 5;
constexpr std::int64_t first_rows = 6, key_count = 40;

/// Rows are named by id, and -1 is none.
struct Reference {
  struct Row {
    std::int64_t key = 0;
    std::array<std::int64_t, 2> stock{};
    std::map<std::int32_t, std::int64_t> links{};
  };

  std::array<std::map<std::int64_t, Row>, table_count> rows;
  std::array<std::int64_t, table_count> next_id{};
};

class Churn {
 public:
  explicit Churn(unsigned seed) : random_(seed) {
    for (const char* name : {"A", "B", "C", "D"}) sketch_.entity(name, first_rows, *name != 'D');
    for (std::int32_t table = 0; table < table_count; ++table) {
      stock_.push_back(sketch_.value("stock", table, Kind::Int, Role::Field, 2));
      now_.next_id[table] = table == world_table ? 1 : first_rows;
      for (std::int64_t id = 0; id < now_.next_id[table]; ++id) now_.rows[table][id].key = id;
    }
    key_ = sketch_.value("key", keyed, Kind::Int);
    sketch_.start_value(key_, [](std::int64_t id) { return id; });
    sketch_.make_key(key_);
    sketch_.make_home(add_link(clustered, keyed, OnRemoval::Refuse, true));
    for (int count = 0; count < 6; ++count) add_random_link();
    add_latch(1 + below(6));
  }

  void run(std::int32_t threads) {
    World world(sketch_.descriptor(), {.threads = threads, .chunk_operations = 1});
    REQUIRE_FALSE(world.start());
    for (int round = 0; round < 12; ++round) {
      sketch_.act(world, [&](const Call& call) { act(call); });
      const std::uint64_t hash = state_hash(world);
      world.settle();
      REQUIRE(state_hash(world) == hash);
      sketch_.act(world, [&](const Call& call) { check_settled(call); });
      for (std::int32_t table = 1; table < table_count; ++table) REQUIRE(world.next_id(table) == now_.next_id[table]);
      if (below(2) == 0) world.run(1);
    }
  }

 private:
  std::int64_t below(std::int64_t count) { return static_cast<std::int64_t>(random_() % count); }
  [[nodiscard]] std::int32_t owner(std::int32_t link) const { return sketch_.values[sketch_.links[link].value].table; }
  [[nodiscard]] const Part& part(std::int32_t link) const { return sketch_.parts[sketch_.links[link].value][0]; }
  [[nodiscard]] std::int32_t link_count() const { return list_of(sketch_.links).count; }

  std::int32_t add_link(std::int32_t table, std::int32_t parent, OnRemoval on_removal, bool many) {
    const std::int32_t link = sketch_.link("link", table, parent, on_removal, many);
    for (auto& [id, row] : now_.rows[table]) row.links[link] = below(first_rows);
    sketch_.start_value(sketch_.links[link].value,
                        [=, this](std::int64_t id) { return now_.rows[table][id].links[link]; });
    return link;
  }

  void add_random_link() {
    const std::int32_t table = below(table_count);
    const bool changes = table != world_table && table != clustered;
    const auto on_removal = static_cast<OnRemoval>(below(changes ? 3 : 2));
    const std::int32_t link = add_link(table, 1 + below(4), on_removal, table != world_table && below(2) == 0);
    if (on_removal == OnRemoval::Cascade && below(2) == 0) sketch_.make_optional(sketch_.links[link].value);
  }

  /// Each tick changes one link behind the runtime's back.
  void add_latch(std::int32_t link) {
    sketch_.tick.push_back(sketch_.run(world_table, [=, this](const Call& call) {
      for (auto& [id, row] : now_.rows[owner(link)]) {
        row.links[link] = any_target(link);
        call.store(sketch_.links[link].value, slot(call, owner(link), id),
                   handle(call, part(link).target, row.links[link]));
      }
    }));
    if (sketch_.links[link].group >= 0) sketch_.tick.push_back({Action::Group, sketch_.links[link].group, -1, {}});
  }

  std::int64_t any_row(std::int32_t table) {
    const auto& rows = now_.rows[table];
    return rows.empty() ? -1 : std::next(rows.begin(), below(std::ssize(rows)))->first;
  }

  std::int64_t any_target(std::int32_t link) {
    return part(link).present.column >= 0 && below(4) == 0 ? -1 : any_row(part(link).target);
  }

  static std::int64_t handle(const Call& call, std::int32_t table, std::int64_t id) {
    return table == world_table ? 0 : call(Service::FindId, table, id);
  }

  static std::int64_t slot(const Call& call, std::int32_t table, std::int64_t id) {
    const std::int64_t found = handle(call, table, id);
    return table == clustered ? call.at(call.model.tables[table].slot_by_handle, found) : found;
  }

  static std::int64_t id_at(const Call& call, std::int32_t table, std::int64_t slot) {
    return call.id(table, table == clustered ? call.at(call.model.tables[table].handle_by_slot, slot) : slot);
  }

  void act(const Call& call) {
    std::vector<Reference> saved;
    for (int turn = 0; turn < 80 || !saved.empty(); ++turn) {
      const std::int64_t choice = saved.empty() ? 0 : turn >= 80 ? 1 : below(16);
      if (choice == 0) {
        call(Service::Begin);
        saved.push_back(now_);
      } else if (choice < 3) {
        const bool undo = below(2) == 0;
        call(undo ? Service::Rollback : Service::Commit);
        if (undo) now_ = saved.back();
        saved.pop_back();
      } else if (choice < 5) {
        write(call, below(table_count));
      } else if (choice < 8) {
        set_link(call, 1 + below(link_count() - 1));
      } else if (choice < 11) {
        spawn(call, 1 + below(3));
      } else if (choice < 13) {
        remove(call, 1 + below(3));
      } else if (choice < 15) {
        const std::int32_t link = below(link_count());
        check_members(call, link, any_row(part(link).target), true);
      } else {
        check_rows(call);
      }
    }
  }

  void write(const Call& call, std::int32_t table) {
    const std::int64_t id = any_row(table);
    const std::int32_t key = below(2);
    if (id >= 0) call.set(stock_[table], slot(call, table, id), now_.rows[table][id].stock[key] = below(1000), key);
  }

  void set_link(const Call& call, std::int32_t link) {
    const std::int64_t id = any_row(owner(link));
    if (id < 0) return;
    const std::int64_t target = now_.rows[owner(link)][id].links[link] = any_target(link);
    call(Service::SetLink, link, slot(call, owner(link), id), handle(call, part(link).target, target));
  }

  void spawn(const Call& call, std::int32_t table) {
    Reference::Row row{below(key_count)};
    for (std::int32_t link = 0; link < link_count(); ++link) {
      if (owner(link) != table) continue;
      row.links[link] = any_target(link);
      if (row.links[link] < 0 && part(link).present.column < 0) return;
    }
    call(Service::Begin);
    const std::int64_t born = call(Service::Spawn, table);
    for (const auto& [link, target] : row.links) {
      check_members(call, link, target, true);  // The new row is not among them yet.
      call(Service::SetLink, link, born, handle(call, part(link).target, target));
    }
    if (table == keyed) call.store(key_, born, row.key);
    const bool added = table != keyed || call(Service::AddKey, table, born) != 0;
    REQUIRE(added == (table != keyed || id_with_key(row.key) < 0));
    call(added ? Service::Commit : Service::Rollback);
    if (added) now_.rows[table][now_.next_id[table]++] = row;
  }

  [[nodiscard]] std::int64_t id_with_key(std::int64_t key) const {
    for (const auto& [id, row] : now_.rows[keyed]) {
      if (row.key == key) return id;
    }
    return -1;
  }

  void remove(const Call& call, std::int32_t table) {
    const std::int64_t id = any_row(table);
    if (id < 0) return;
    const bool removed = call(Service::Remove, table, slot(call, table, id)) != 0;
    Reference after = now_;
    after.rows[table].erase(id);
    const auto dangles = [&](std::int32_t link, Reference::Row& row) {
      return row.links[link] >= 0 && !after.rows[part(link).target].contains(row.links[link]);
    };
    for (std::size_t gone = 1; std::exchange(gone, 0) > 0;) {
      for (std::int32_t link = 0; link < link_count(); ++link) {
        if (sketch_.links[link].on_removal != OnRemoval::Cascade) continue;
        gone += std::erase_if(after.rows[owner(link)], [&](auto entry) { return dangles(link, entry.second); });
      }
    }
    bool allowed = true;
    for (std::int32_t link = 0; link < link_count(); ++link) {
      for (auto& [own_id, row] : after.rows[owner(link)]) {
        if (!dangles(link, row)) continue;
        allowed = allowed && sketch_.links[link].on_removal == OnRemoval::Clear;
        row.links[link] = -1;
      }
    }
    REQUIRE(removed == allowed);
    if (allowed) now_ = after;
  }

  void check_members(const Call& call, std::int32_t link, std::int64_t parent_id, bool ask) {
    const std::int32_t number = sketch_.links[link].group;
    if (number < 0 || parent_id < 0) return;
    const Group& group = sketch_.groups[number];
    const std::int64_t parent = slot(call, group.parent, parent_id);
    if (ask) call(Service::Members, number, parent);
    Integers found;
    for (std::int64_t at = call.at(group.begin, parent); at < call.at(group.end, parent); ++at) {
      found.push_back(id_at(call, group.table, link == 0 ? at : call.at(group.order, at)));
    }
    Integers expected;
    for (auto& [id, row] : now_.rows[group.table]) {
      if (row.links[link] == parent_id) expected.push_back(id);
    }
    REQUIRE(found == expected);
  }

  void check_rows(const Call& call) {
    Integers found;
    Integers expected;
    const auto compare = [&](std::int64_t is, std::int64_t should_be) {
      found.push_back(is);
      expected.push_back(should_be);
    };
    for (std::int32_t table = 0; table < table_count; ++table) {
      compare(call.rows(table), std::ssize(now_.rows[table]));
      const std::int32_t live = sketch_.tables[table].live;
      if (live >= 0) call(Service::LiveRows, table);
      for (std::int64_t rank = 0; const auto& [id, row] : now_.rows[table]) {
        const std::int64_t at = slot(call, table, id);
        if (live >= 0) compare(call.at(live, rank++), at);
        if (table != world_table) compare(id_at(call, table, at), id);
        for (const std::int32_t key : {0, 1}) compare(call.get(stock_[table], at, key), row.stock[key]);
        for (const auto& [link, target] : row.links) {
          compare(call.get(sketch_.links[link].value, at), handle(call, part(link).target, target));
        }
      }
      for (std::int64_t id = 0; id <= now_.next_id[table] && table != world_table; ++id) {
        compare(handle(call, table, id) >= 0, now_.rows[table].contains(id));
      }
    }
    for (std::int64_t key = 0; key < key_count; ++key) {
      compare(call(Service::FindKey, keyed, key), handle(call, keyed, id_with_key(key)));
    }
    REQUIRE(found == expected);
  }

  /// Handles count the rows, and groups lie end to end without being asked for.
  void check_settled(const Call& call) {
    check_rows(call);
    for (std::int32_t table = 1; table < table_count; ++table) {
      if (call.rows(table) > 0) REQUIRE(handle(call, table, now_.rows[table].rbegin()->first) == call.rows(table) - 1);
    }
    for (std::int32_t link = 0; link < link_count(); ++link) {
      for (const auto& [id, row] : now_.rows[part(link).target]) check_members(call, link, id, false);
    }
    for (const Group& group : sketch_.groups) {
      for (std::int64_t parent = 0; parent < call.rows(group.parent); ++parent) {
        REQUIRE(call.at(group.begin, parent) == (parent > 0 ? call.at(group.end, parent - 1) : 0));
      }
    }
  }

  std::mt19937 random_;
  Sketch sketch_;
  Reference now_;
  std::vector<std::int32_t> stock_;  ///< By table.
  std::int32_t key_;
};

TEST_CASE("the journal, links, groups, keys and settling agree with a plain reference", "[pool]") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    Churn(seed).run(seed % 10 == 0 ? 3 : 1);
  }
}

TEST_CASE("a hash index finds what is left after any erasures") {
  std::mt19937 random(3);
  HashIndex index;
  std::set<std::int32_t> reference;
  const auto hash = [](std::int32_t item) { return ~std::uint64_t{0} - item % 7 * 3; };  // They crowd, and wrap around.
  for (int turn = 0; turn < 3000; ++turn) {
    const auto item = static_cast<std::int32_t>(random() % 60);
    const bool found = index.find(hash(item), [&](std::int32_t other) { return other == item; }) == item;
    REQUIRE(found == (reference.erase(item) == 1));
    if (found) {
      index.erase(hash(item), item);
    } else {
      index.insert(hash(item), *reference.insert(item).first);
    }
  }
}

}  // namespace
}  // namespace oikos::rt
