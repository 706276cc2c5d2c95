#include "runtime/core/texts.h"

#include "runtime/core/hasher.h"

namespace oikos::rt {
namespace {

std::uint64_t hash_of(std::string_view text) { return Hasher().add(text).value(); }

auto hashes_of(const TextList& texts) {
  return [&texts](std::int64_t at) { return hash_of(texts[at]); };
}

}  // namespace

Texts::Texts(List<const char*> initial) {
  for (const char* text : initial) add(text, hash_of(text));
}

std::int32_t Texts::find(std::string_view text) const { return find(text, hash_of(text)); }

// Comparing a text misses the cache too, so the first pass goes by the hash alone, and the second confirms it.
std::vector<std::int32_t> Texts::find_all(const TextList& texts) const {
  std::vector<std::int32_t> found(texts.size());
  index_.in_bulk(texts.size(), hashes_of(texts), [&](std::int64_t at, std::uint64_t hash) {
    found[at] = index_.find(hash, [](std::int32_t) { return true; });
  });
  for (std::int64_t at = 0; at < texts.size(); ++at) {
    const std::int64_t ahead = at + prefetch_distance;
    if (ahead < texts.size() && found[ahead] >= 0) prefetch(list_[found[ahead]].data(), 0);
    if (found[at] >= 0 && list_[found[at]] != texts[at]) found[at] = find(texts[at]);
  }
  return found;
}

std::vector<std::int32_t> Texts::intern_all(const TextList& texts) {
  std::vector<std::int32_t> found(texts.size());
  index_.in_bulk(texts.size(), hashes_of(texts),
                 [&](std::int64_t at, std::uint64_t hash) { found[at] = intern(texts[at], hash); });
  return found;
}

std::int32_t Texts::intern(std::string_view text) { return intern(text, hash_of(text)); }

std::int32_t Texts::intern(std::string_view text, std::uint64_t hash) {
  const std::int32_t found = find(text, hash);
  return found >= 0 ? found : add(text, hash);
}

void Texts::truncate(std::int64_t count) {
  for (; size() > count; list_.remove_last())
    index_.erase(hash_of(list_[size() - 1]), static_cast<std::int32_t>(size() - 1));
}

std::int32_t Texts::find(std::string_view text, std::uint64_t hash) const {
  return index_.find(hash, [&](std::int32_t item) { return list_[item] == text; });
}

std::int32_t Texts::add(std::string_view text, std::uint64_t hash) {
  const auto item = static_cast<std::int32_t>(list_.add(text));
  index_.insert(hash, item);
  return item;
}

}  // namespace oikos::rt
