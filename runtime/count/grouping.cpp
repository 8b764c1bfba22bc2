#include "runtime/count/grouping.h"

#include <algorithm>

#include "runtime/core/cuda_driver.h"
#include "runtime/count/compaction.h"
#include "runtime/count/key_table.h"
#include "runtime/count/marker.h"
#include "runtime/count/sort_keys.h"

namespace halation::detail {
namespace {

// Fewer go to the host, which is done with them before a sort's launches would be.
constexpr int64_t fewest_sorted_keys = 1 << 13;

// On its own cache lines, since its worker keeps writing to it.
struct alignas(128) Worker {
  KeyTable table;
  std::vector<int64_t> keys;
  CountList list;
};

CountList group_on_cpu(Sweep& sweep, const View& attribute) {
  const bool is_unsigned = attribute.type == HALATION_U64;
  const Marker marker(sweep);
  const Positions positions(sweep);
  const Column attributes(sweep, attribute, key_type(attribute), Column::Strides::any);
  if (sweep.call().launcher().measuring) return {};

  std::vector<Worker> workers(sweep.workers());
  sweep.run([&](const Piece& piece) {
    const Buffer selected = positions.find(piece, marker.mark(piece));
    const auto* places = static_cast<const int32_t*>(selected.data);
    const auto* column = static_cast<const int64_t*>(attributes.read(piece).data);
    Worker& worker = workers[piece.worker];
    worker.keys.resize(selected.dimensions[0].extent);
    for (int64_t& key : worker.keys) key = column[*places++ * attributes.stride()];
    worker.table.add(worker.keys);
  });
  parallel_for(sweep.workers(), sweep.workers(), [&](int64_t index, int /*worker*/) {
    workers[index].list = workers[index].table.take_list(is_unsigned);
  });
  Tally tally;
  for (Worker& worker : workers) tally.add(std::move(worker.list), is_unsigned);
  return std::move(tally.counts());
}

// Into a vector that is kept between pieces, since fresh pages cost more than the copy.
template <class T>
const std::vector<T>& fetch(const Call& call, const void* data, int64_t size,
                            std::vector<T>& into) {
  into.resize(size);
  call.fetch(dense_view(data, HALATION_U8, {size * int64_t{sizeof(T)}}), into.data());
  return into;
}

CountList group_on_cuda(Sweep& sweep, const View& attribute) {
  Call& call = sweep.call();
  const bool is_unsigned = attribute.type == HALATION_U64;
  const Marker marker(sweep);
  const View keys = call.scratch(key_type(attribute), {sweep.room()});
  Compaction compaction(sweep);
  compaction.add_field(attribute, keys);
  void* sort_space = call.scratch(sort_space_bytes(sweep.room()));

  Tally tally;
  KeyTable unsorted;
  std::vector<int64_t> wide;
  std::vector<int32_t> narrow;
  sweep.run([&](const Piece& piece) {
    compaction.restart();
    compaction.add(piece, marker.mark(piece));
    const int64_t size = fetch(call, compaction.total().data, 1, wide)[0];
    KeyRuns runs{};
    if (size >= fewest_sorted_keys) {
      cuda::check(halation_sort_keys(keys.data, size, sort_space, piece.launcher.stream, &runs),
                  "CUB's sort");
    }
    if (runs.count == nullptr) {
      unsorted.add(fetch(call, keys.data, size, wide));
      return;
    }
    const int32_t count = fetch(call, runs.count, 1, narrow)[0];
    const auto& distinct = fetch(call, runs.keys, count, wide);
    const auto& lengths = fetch(call, runs.lengths, count, narrow);
    CountList list(count);
    for (int32_t run = 0; run < count; ++run) list[run] = {distinct[run], lengths[run]};
    if (!is_unsigned) {
      const auto negative = [](const auto& entry) { return entry.attribute < 0; };
      std::ranges::rotate(list, std::ranges::find_if(list, negative));
    }
    tally.add(std::move(list), is_unsigned);
  });
  tally.add(unsorted.take_list(is_unsigned), is_unsigned);
  return std::move(tally.counts());
}

}  // namespace

CountList group_attributes(Call& call, const CountSource& source) {
  Sweep sweep(call, source);
  const View& attribute = source.attribute.value();
  return sweep.on_cuda() ? group_on_cuda(sweep, attribute) : group_on_cpu(sweep, attribute);
}

}  // namespace halation::detail
