#include "runtime/count/grouping.h"

#include <algorithm>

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
  CountList list;
};

CountList group_on_cpu(Pass& pass, const View& attribute) {
  const bool is_unsigned = attribute.type == HALATION_U64;
  const Marker marker(pass);
  const Positions positions(pass);
  const Column attributes(pass, attribute, key_type(attribute), Column::Strides::any);
  if (pass.call().launcher().dry_run) return {};

  std::vector<Worker> workers(pass.workers(), {KeyTable(is_unsigned), {}, {}});
  pass.run([&](const Chunk& chunk) {
    const Buffer selected = positions.find(chunk, marker.mark(chunk));
    const auto* places = static_cast<const int32_t*>(selected.data);
    const auto* column = static_cast<const int64_t*>(attributes.read(chunk).data);
    Worker& worker = workers[chunk.worker];
    worker.keys.resize(selected.dimensions[0].extent);
    for (int64_t& key : worker.keys) key = column[*places++ * attributes.stride()];
    worker.table.add(worker.keys);
  });
  parallel_for(pass.workers(), pass.workers(), [&](int64_t index, int /*worker*/) {
    workers[index].list = workers[index].table.take_list();
  });
  Tally tally;
  for (Worker& worker : workers) tally.add(std::move(worker.list), is_unsigned);
  return std::move(tally.counts());
}

// Visits a dense array on the GPU in parts, which keeps fresh pages on the host few.
template <class T>
void fetch_in_parts(const Call& call, const void* data, int64_t size,
                    const std::function<void(std::span<const T>)>& visit) {
  std::vector<T> part;
  for (int64_t first = 0; first < size; first += tuned::fetched_elements) {
    part.resize(std::min(tuned::fetched_elements, size - first));
    const auto bytes = static_cast<int64_t>(part.size() * sizeof(T));
    call.fetch(dense_view(static_cast<const T*>(data) + first, HALATION_U8, {bytes}), part.data());
    visit(part);
  }
}

CountList list_of(const Call& call, const KeyRuns& runs, bool is_unsigned) {
  int32_t count = 0;
  call.fetch(dense_view(runs.count, HALATION_I32, {}), &count);
  CountList list;
  list.reserve(count);
  fetch_in_parts<int64_t>(call, runs.keys, count, [&](std::span<const int64_t> keys) {
    for (const int64_t key : keys) list.push_back({key, 0});
  });
  auto next = list.begin();
  fetch_in_parts<int32_t>(call, runs.lengths, count, [&](std::span<const int32_t> lengths) {
    for (const int32_t length : lengths) next++->count = length;
  });
  if (!is_unsigned) {
    const auto is_natural = [](const auto& entry) { return entry.attribute >= 0; };
    std::ranges::rotate(list, std::ranges::partition_point(list, is_natural));
  }
  return list;
}

// The selected attributes of several chunks are sorted together, which saves merging on the host.
CountList group_on_cuda(Pass& pass, const View& attribute) {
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
  int64_t held = 0;
  const auto group_held = [&] {
    KeyRuns runs{};
    if (held >= tuned::min_sorted_keys) {
      cuda::check(halation_sort_keys(keys.data, held, sort_space, call.launcher().stream, &runs),
                  "CUB's sort");
    }
    if (runs.count != nullptr) {
      tally.add(list_of(call, runs, is_unsigned), is_unsigned);
    } else {
      fetch_in_parts<int64_t>(call, keys.data, held, [&](auto part) { unsorted.add(part); });
    }
    compaction.restart();
  };
  pass.run([&](const Chunk& chunk) {
    if (held + chunk.size > room) group_held();
    compaction.add(chunk, marker.mark(chunk));
    call.fetch(compaction.total(), &held);
  });
  group_held();
  tally.add(unsorted.take_list(), is_unsigned);
  return std::move(tally.counts());
}

}  // namespace

CountList group_attributes(Call& call, const Source& source, const View& attribute) {
  Pass pass(call, source);
  return pass.on_cuda() ? group_on_cuda(pass, attribute) : group_on_cpu(pass, attribute);
}

}  // namespace halation::detail::count
