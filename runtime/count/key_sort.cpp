#include "runtime/count/key_sort.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>
#include <utility>

#include "runtime/platform/thread_pool.h"
#include "schedules/tuning/count.h"

namespace halation::detail::count {
namespace {

using namespace tuning::count::host;

int width_of(uint64_t value) {
  return static_cast<int>(std::bit_width(value));
}

// The top bits of those in which some keys differ.
struct Digit {
  Digit(uint64_t varying, int wanted_bits)
      : bits(std::min(wanted_bits, width_of(varying))), shift(width_of(varying) - bits) {}

  [[nodiscard]] size_t values() const { return size_t{1} << bits; }
  size_t operator()(uint64_t rank) const { return (rank >> shift) & (values() - 1); }

  int bits, shift;
};

template <class T>
uint64_t varying_bits(std::span<const T> items, const Rank& rank, uint64_t model) {
  uint64_t varying = 0;
  for (const T& item : items) varying |= rank(item) ^ model;
  return varying;
}

template <class T>
void sort_by_insertion(std::span<T> items, const Rank& rank) {
  for (size_t next = 1; next < items.size(); ++next) {
    const T item = items[next];
    size_t place = next;
    for (; place > 0 && rank(items[place - 1]) > rank(item); --place) {
      items[place] = items[place - 1];
    }
    items[place] = item;
  }
}

// A digit has more values than there are items, so one pass leaves few of them out of order.
template <class T>
void sort_by_radix(std::span<T> items, std::span<T> scratch, const Rank& rank) {
  if (items.size() < min_radix_entries) {
    sort_by_insertion(items, rank);
    return;
  }
  const uint64_t varying = varying_bits<T>(items, rank, rank(items.front()));
  if (varying == 0) return;
  const Digit digit(varying, std::min(max_digit_bits, width_of(items.size()) + 1));
  std::vector<uint32_t> ends(digit.values());
  for (const T& item : items) ++ends[digit(rank(item))];
  const uint32_t most = std::ranges::max(ends);
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), uint32_t{0});
  for (const T& item : items) scratch[ends[digit(rank(item))]++] = item;
  std::ranges::copy(scratch.first(items.size()), items.begin());
  if (digit.shift == 0) return;
  if (most >= min_radix_entries) {
    for (uint32_t begin = 0; const uint32_t end : ends) {
      if (end - begin >= min_radix_entries) {
        sort_by_radix(items.subspan(begin, end - begin), scratch, rank);
      }
      begin = end;
    }
  }
  sort_by_insertion(items, rank);
}

// Returns where each bucket starts, and then the end.
std::vector<int64_t> deal(const std::vector<Keys>& parts, const Rank& rank, int threads,
                          Keys& dealt) {
  const auto first = std::ranges::find_if_not(parts, &Keys::empty);
  if (first == parts.end()) return {0};
  const auto for_each_part = [&](const auto& visit) {
    parallel_for(std::ssize(parts), threads, [&](int64_t part, int /*worker*/) { visit(part); });
  };
  std::vector<uint64_t> varying(parts.size());
  for_each_part([&](int64_t part) {
    varying[part] = varying_bits<int64_t>(parts[part], rank, rank(first->front()));
  });
  const Digit digit(std::reduce(varying.begin(), varying.end(), uint64_t{0}, std::bit_or()),
                    std::min(max_bucket_bits, width_of(dealt.size() / bucket_keys)));

  std::vector<std::vector<int64_t>> places(parts.size());
  for_each_part([&](int64_t part) {
    std::vector<int64_t> counts(digit.values());
    for (const int64_t key : parts[part]) ++counts[digit(rank(key))];
    places[part] = std::move(counts);
  });
  std::vector<int64_t> starts{0};
  for (size_t bucket = 0; bucket < digit.values(); ++bucket) {
    int64_t next = starts.back();
    for (std::vector<int64_t>& own : places) next += std::exchange(own[bucket], next);
    starts.push_back(next);
  }
  for_each_part([&, digit, rank, target = dealt.data()](int64_t part) {
    int64_t* next = places[part].data();
    for (const int64_t key : parts[part]) target[next[digit(rank(key))]++] = key;
  });
  return starts;
}

}  // namespace

void sort_entries(CountList& list, bool is_unsigned) {
  CountList scratch(list.size());
  sort_by_radix<halation_attribute_count>(list, scratch, Rank(is_unsigned));
}

SortedKeys::SortedKeys(std::vector<Keys> parts, bool is_unsigned, int threads) : threads_(threads) {
  const Rank rank(is_unsigned);
  size_t size = 0;
  for (const Keys& part : parts) size += part.size();
  keys_.resize(size);
  starts_ = deal(parts, rank, threads, keys_);
  parts.clear();

  firsts_.resize(starts_.size());
  std::vector<Keys> scratch(threads);
  parallel_for(std::ssize(starts_) - 1, threads, [&](int64_t index, int worker) {
    const std::span keys(keys_.begin() + starts_[index], keys_.begin() + starts_[index + 1]);
    if (keys.empty()) return;
    scratch[worker].resize(std::max(scratch[worker].size(), keys.size()));
    sort_by_radix<int64_t>(keys, scratch[worker], rank);
    firsts_[index] = std::transform_reduce(keys.begin() + 1, keys.end(), keys.begin(), int64_t{1},
                                           std::plus(), std::not_equal_to());
  });
  std::exclusive_scan(firsts_.begin(), firsts_.end(), firsts_.begin(), int64_t{0});
}

void SortedKeys::write(int64_t* attributes, int64_t* counts, int64_t stride) const {
  parallel_for(std::ssize(starts_) - 1, threads_, [&](int64_t index, int /*worker*/) {
    const int64_t* end = keys_.data() + starts_[index + 1];
    int64_t place = firsts_[index] * stride;
    for (const int64_t* run = keys_.data() + starts_[index]; run != end; place += stride) {
      const int64_t key = *run;
      const int64_t* next = run + 1;
      while (next != end && *next == key) ++next;
      attributes[place] = key;
      counts[place] = next - std::exchange(run, next);
    }
  });
}

CountList SortedKeys::list() const {
  CountList list(distinct());
  if (!list.empty()) write(&list.front().attribute, &list.front().count, 2);
  return list;
}

}  // namespace halation::detail::count
