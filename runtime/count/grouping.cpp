#include "runtime/count/grouping.h"

#include <algorithm>
#include <ranges>

#include "runtime/count/compaction.h"
#include "runtime/count/key_table.h"
#include "runtime/count/marker.h"
#include "runtime/count/sort_keys.h"
#include "runtime/platform/cuda_driver.h"
#include "schedules/tuning/count.h"

namespace halation::detail::count {
namespace {

namespace tuned = tuning::count::cuda;

// On its own cache lines, since its worker keeps writing to it.
struct alignas(128) Worker {
  KeyTable table;
  std::vector<int64_t> keys;
};

Counted group_on_cpu(Pass& pass, const View& attribute, const std::optional<ListColumns>& columns) {
  const bool is_unsigned = attribute.type == HALATION_U64;
  const Marker marker(pass);
  const Positions positions(pass);
  const Column attributes(pass, attribute, key_type(attribute), Column::Strides::any);
  if (pass.call().launcher().dry_run) return {};

  std::vector<Worker> workers(pass.workers(), {KeyTable(is_unsigned, pass.workers()), {}});
  pass.run([&](const Chunk& chunk) {
    const Buffer selected = positions.find(chunk, marker.mark(chunk));
    const auto* places = static_cast<const int32_t*>(selected.data);
    const auto* column = static_cast<const int64_t*>(attributes.read(chunk).data);
    Worker& worker = workers[chunk.worker];
    worker.keys.resize(selected.dimensions[0].extent);
    for (int64_t& key : worker.keys) key = column[*places++ * attributes.stride()];
    worker.table.add(worker.keys);
  });

  // What the tables have not yet sorted is sorted together.
  std::vector<Keys> unsorted(workers.size());
  std::vector<CountList> lists(workers.size());
  parallel_for(pass.workers(), pass.workers(), [&](int64_t index, int /*worker*/) {
    unsorted[index] = workers[index].table.take_unsorted();
    lists[index] = workers[index].table.take_list();
  });
  const SortedKeys sorted(std::move(unsorted), is_unsigned, pass.workers());
  if (columns && columns->are_plain() && sorted.distinct() <= columns->room() &&
      std::ranges::all_of(lists, &CountList::empty)) {
    sorted.write(static_cast<int64_t*>(columns->attributes.data),
                 static_cast<int64_t*>(columns->counts.data), 1);
    return {{}, sorted.distinct()};
  }
  Tally tally;
  tally.add(sorted.list(), is_unsigned);
  for (CountList& list : lists) tally.add(std::move(list), is_unsigned);
  return {std::move(tally.counts()), std::nullopt};
}

// Visits a dense array of 64 bits on the GPU in parts, which keeps fresh pages on the host few.
void fetch_in_parts(const Call& call, const View& array,
                    const std::function<void(std::span<const int64_t>)>& visit) {
  std::vector<int64_t> part;
  for (int64_t first = 0; first < array.shape[0]; first += tuned::fetched_elements) {
    part.resize(std::min(tuned::fetched_elements, array.shape[0] - first));
    call.fetch(slice(array, 0, first, std::ssize(part)), part.data());
    visit(part);
  }
}

// Keys on the GPU, once CUB has sorted them.
class SortedOnCuda {
 public:
  // `keys` and `space` are overwritten. Nothing where CUB cannot run.
  static std::optional<SortedOnCuda> of(Call& call, const View& keys, int attribute_type,
                                        void* space) {
    SortedOnCuda sorted(call, keys);
    // Keys that differ do so in their attributes' own bits, which put negative ones last.
    const int bits = 8 * static_cast<int>(halation_type_size(attribute_type));
    cuda::check(halation_sort_keys(keys.data, keys.shape[0], bits, space, call.launcher().stream,
                                   &sorted.arrays_),
                "CUB's sort");
    return sorted.arrays_.keys != nullptr ? std::optional(sorted) : std::nullopt;
  }

  // Room for every key, which the sort has no more use for.
  [[nodiscard]] ListColumns spare() const {
    return {dense_view(arrays_.spare_keys, type_, {size_}),
            dense_view(arrays_.spare_counts, HALATION_I64, {size_})};
  }

  // `columns` are plain, and have room for every key. Returns the part that was written.
  [[nodiscard]] ListColumns encode(const ListColumns& columns) const {
    const int64_t naturals = type_ == HALATION_U64 ? size_ : first_negative();
    int64_t written = 0;
    for (const auto& [begin, end] : {std::pair(naturals, size_), {0, naturals}}) {
      if (begin == end) continue;
      cuda::check(
          halation_encode_runs(&arrays_, begin, end, element_at(columns.attributes, written),
                               element_at(columns.counts, written), call_->launcher().stream),
          "CUB's encoding of runs");
      written += fetched(arrays_.runs);
    }
    return columns.part(0, written);
  }

 private:
  SortedOnCuda(Call& call, const View& keys)
      : call_(&call), type_(keys.type), size_(keys.shape[0]) {}

  [[nodiscard]] int64_t fetched(const int64_t* element) const {
    int64_t value = 0;
    call_->fetch(dense_view(element, HALATION_I64, {}), &value);
    return value;
  }

  [[nodiscard]] int64_t first_negative() const {
    const auto is_natural = [&](int64_t index) { return fetched(arrays_.keys + index) >= 0; };
    if (is_natural(size_ - 1)) return size_;
    return *std::ranges::partition_point(std::views::iota(int64_t{0}, size_), is_natural);
  }

  Call* call_;
  int type_;
  int64_t size_;
  SortArrays arrays_{};
};

CountList fetched_list(const Call& call, const ListColumns& columns) {
  CountList list;
  list.reserve(columns.room());
  fetch_in_parts(call, columns.attributes, [&](std::span<const int64_t> keys) {
    for (const int64_t key : keys) list.push_back({key, 0});
  });
  auto next = list.begin();
  fetch_in_parts(call, columns.counts, [&](std::span<const int64_t> counts) {
    for (const int64_t count : counts) next++->count = count;
  });
  return list;
}

// The selected attributes of several chunks are sorted together, which saves merging on the host.
Counted group_on_cuda(Pass& pass, const View& attribute, std::optional<ListColumns> columns) {
  Call& call = pass.call();
  const bool is_unsigned = attribute.type == HALATION_U64;
  const Marker marker(pass);
  const int64_t room = std::min(element_count(attribute), tuned::max_sorted_keys);
  const View keys = call.scratch(key_type(attribute), {room});
  Compaction compaction(pass);
  compaction.add_field(attribute, keys);
  void* sort_space = call.scratch(sort_space_bytes(room));

  Tally tally;
  KeyTable unsorted(is_unsigned);
  int64_t held = 0;  // or more than that, until it is fetched
  // Returns how many attributes it wrote to the columns, if it did.
  const auto group_held = [&]() -> std::optional<int64_t> {
    const View own = slice(keys, 0, 0, held);
    const auto sorted = held >= tuned::min_sorted_keys
                            ? SortedOnCuda::of(call, own, attribute.type, sort_space)
                            : std::nullopt;
    if (!sorted) {
      fetch_in_parts(call, own, [&](auto part) { unsorted.add(part); });
      return std::nullopt;
    }
    if (columns && columns->are_plain() && held <= columns->room()) {
      return sorted->encode(*columns).room();
    }
    const ListColumns runs = sorted->encode(sorted->spare());
    if (columns && runs.room() <= columns->room()) {
      copy_columns(call.launcher(), runs, *columns);
      return runs.room();
    }
    tally.add(fetched_list(call, runs), is_unsigned);
    return std::nullopt;
  };
  pass.run([&](const Chunk& chunk) {
    if (held + chunk.size > room) call.fetch(compaction.total(), &held);
    if (held + chunk.size > room) {
      columns.reset();
      group_held();
      compaction.restart();
      held = 0;
    }
    compaction.add(chunk, marker.mark(chunk));
    held += chunk.size;
  });
  if (call.launcher().dry_run) return {};
  call.fetch(compaction.total(), &held);
  if (const std::optional<int64_t> written = group_held()) return {{}, written};
  tally.add(unsorted.take_list(), is_unsigned);
  return {std::move(tally.counts()), std::nullopt};
}

}  // namespace

Counted group_attributes(Call& call, const Source& source, const View& attribute,
                         const std::optional<ListColumns>& columns) {
  Pass pass(call, source);
  return pass.on_cuda() ? group_on_cuda(pass, attribute, columns)
                        : group_on_cpu(pass, attribute, columns);
}

}  // namespace halation::detail::count
