#include "runtime/count/bins.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "contract/count.h"
#include "kernels/count_table.h"
#include "runtime/core/blocks.h"
#include "runtime/count/byte_total.h"

namespace halation::detail::count {
namespace {

using namespace contract::count;

// The copies of so many bins fit the CPU's first cache.
constexpr int64_t max_copied_bins = 1024;
constexpr int64_t events_per_own_bin = 2;
constexpr int64_t many_cuda_events = 1 << 26;
constexpr int64_t cpu_task_bytes = 1 << 20;

// The numbers of a type that an i64 holds too.
std::pair<int64_t, int64_t> integer_limits(int type) {
  const bool is_signed = fits_in(HALATION_I8, type);
  const size_t digits = std::min<size_t>(63, (8 * halation_type_size(type)) - (is_signed ? 1 : 0));
  const int64_t highest = std::numeric_limits<int64_t>::max() >> (63 - digits);
  return {is_signed ? -highest - 1 : 0, highest};
}

}  // namespace

BinRange stated_range(const Source& source, int64_t first, int64_t count) {
  auto [lowest, highest] =
      source.attribute ? integer_limits(source.attribute->type) : std::pair<int64_t, int64_t>{};
  BinRange range{.count = static_cast<int32_t>(count)};
  if (count == 0) return range;
  lowest = std::max(lowest, first);
  highest = std::min(highest, first + (count - 1));
  if (lowest > highest) return range;
  range.lowest = static_cast<uint64_t>(lowest);
  range.length = static_cast<int32_t>(highest - lowest + 1);
  range.skipped = static_cast<int32_t>(lowest - first);
  return range;
}

PassLimits bin_limits(const Source& source, int64_t bins) {
  // Each CPU worker has bins of its own, which it must have enough events to pay for.
  PassLimits limits{.workers = source.events() / ((bins * events_per_own_bin) + 1)};
  // Narrower events may pass through scratch.
  const auto is_wide = [](const View& view) { return halation_type_size(view.type) >= 4; };
  if (source.x && source.y && is_wide(*source.x) && is_wide(*source.y) && is_wide(source.value)) {
    limits.cuda_events = many_cuda_events;
  }
  return limits;
}

void run_on_attributes(const Kernel& kernel, const Chunk& chunk, Buffer mask,
                       const Column& attributes, std::initializer_list<Argument> rest) {
  mask.dimensions[0].extent = chunk.size;
  const Buffer own = attributes.read(chunk);
  const int32_t choice = std::countr_zero(halation_type_size(own.type));
  const std::array candidates{retyped(own, HALATION_U8), retyped(own, HALATION_U16),
                              retyped(own, HALATION_U32), retyped(own, HALATION_U64)};
  std::vector<Argument> arguments{mask,          choice,        candidates[0],
                                  candidates[1], candidates[2], candidates[3]};
  arguments.insert(arguments.end(), rest);
  chunk.launcher.run(kernel, arguments);
}

BinCounter::BinCounter(Pass& pass, const std::optional<View>& attribute, const BinRange& range)
    : pass_(&pass),
      range_(range),
      copies_(attribute && !pass.on_cuda() && range.count <= max_copied_bins ? bin_copies : 1),
      copy_length_(range.count + 1 + dummy_slots),
      slots_(pass.scratch(HALATION_I64, copies_ * copy_length_)) {
  if (attribute && range.length > 0) {
    attributes_.emplace(pass, *attribute, attribute->type, Column::Strides::any);
  }
  pass.call().zero(slots_);
}

View BinCounter::totals() const {
  return dense_view(slots_.data, HALATION_I64, {range_.count + 1});
}

void* BinCounter::slot_of_zero(int worker) const {
  const int64_t bin = range_.length > 0 ? range_.skipped : range_.count;
  return element_at(slots_, (worker * slots_.strides[0]) + bin);
}

void BinCounter::add(const Chunk& chunk, const Buffer& mask) const {
  if (!attributes_) {
    add_bytes(chunk.launcher, {mask.data, mask.dimensions[0].extent}, {1, 2},
              slot_of_zero(chunk.worker));
    return;
  }
  const auto& [lowest, length, skipped, count] = range_;
  const Buffer slots = own_row(slots_, chunk, copies_ * copy_length_);
  if (pass_->on_cuda()) {
    run_on_attributes(kernels::count_bin_marked, chunk, mask, *attributes_,
                      {lowest, length, skipped, count, slots});
  } else {
    run_on_attributes(kernels::count_bin_marked, chunk, mask, *attributes_,
                      {lowest, length, skipped, count, copies_ > 1 ? copy_length_ : 0, slots});
  }
}

bool BinCounter::reads_plain_bytes() const {
  const Source& source = pass_->source();
  const int last = source.value.rank - 1;
  return !attributes_ && !source.area && !source.thresholds && source.value.type == HALATION_U8 &&
         source.value.strides[last] == 1 && source.value.shape[last] >= mask_padding;
}

void BinCounter::add_plain_bytes() const {
  const Launcher& launcher = pass_->call().launcher();
  if (launcher.dry_run) return;
  const View& image = pass_->source().value;
  const ByteRange range = selected_bytes(level_as(HALATION_U8, pass_->source()));
  std::vector<Axis> axes = axes_of(std::array{image});
  std::ranges::reverse(axes);
  const auto add_block = [&](const Block& block, int worker) {
    const auto& [row, rows, planes] = block.axes;
    for (int64_t plane = 0; plane < planes.extent; ++plane) {
      const void* first = element_at(image, block.offsets[0] + (plane * planes.strides[0]));
      add_bytes(launcher, {first, row.extent, rows.extent, rows.strides[0]}, range,
                slot_of_zero(worker));
    }
  };
  const int workers = pass_->workers();
  for_each_block_in_parallel(axes, workers == 1 ? block_limit : cpu_task_bytes, workers, add_block);
}

void BinCounter::add_all() const {
  if (reads_plain_bytes()) {
    add_plain_bytes();
    return;
  }
  const Marker marker(*pass_);
  const std::optional<EventTest>& test = marker.event_test();
  const bool may_fuse = attributes_ && attributes_->stride() == 1 && range_.count <= block_bins &&
                        halation_type_size(attributes_->type()) == sizeof(uint32_t);
  pass_->run([&](const Chunk& chunk) {
    if (may_fuse && test && test->uses_bitmap(chunk)) {
      test->run_with_bitmap(
          kernels::count_bin_sketched_events, chunk,
          {retyped(attributes_->read(chunk), HALATION_U32), range_.lowest, range_.length,
           range_.skipped, range_.count, own_row(slots_, chunk, copy_length_)});
    } else {
      add(chunk, marker.mark(chunk));
    }
  });
}

void BinCounter::finish() const {
  if (pass_->call().launcher().dry_run) return;
  auto* totals = static_cast<int64_t*>(slots_.data);
  for (int64_t other = 1; other < pass_->workers() * copies_; ++other) {
    const int64_t* own =
        totals + (other / copies_ * slots_.strides[0]) + (other % copies_ * copy_length_);
    std::transform(own, own + range_.count + 1, totals, totals, std::plus());
  }
}

View count_in_bins(Call& call, const Source& source, const BinRange& range) {
  Pass pass(call, source, bin_limits(source, range.count));
  const BinCounter counter(pass, source.attribute, range);
  counter.add_all();
  counter.finish();
  return counter.totals();
}

}  // namespace halation::detail::count
