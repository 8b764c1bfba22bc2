#include "runtime/count/bins.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "contract/count.h"
#include "runtime/core/blocks.h"
#include "runtime/count/byte_total.h"
#include "schedules/tuning/count.h"

namespace halation::detail::count {
namespace {

namespace tuned = tuning::count;

using namespace contract::count;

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
  PassLimits limits{.workers = source.events() / ((bins * tuned::cpu::events_per_own_bin) + 1)};
  // Narrower events may pass through scratch.
  const auto is_wide = [](const View& view) { return halation_type_size(view.type) >= 4; };
  if (source.x && source.y && is_wide(*source.x) && is_wide(*source.y) && is_wide(source.value)) {
    limits.cuda_events = tuned::cuda::binned_chunk_events;
  }
  return limits;
}

kernels::BinMarked marked_attributes(const Chunk& chunk, Buffer mask, const Column& attributes,
                                     const Buffer& totals) {
  mask.dimensions[0].extent = chunk.size;
  return {.mask = mask,
          .attribute_choice = std::countr_zero(halation_type_size(attributes.type())),
          .attribute = attributes.read(chunk),
          .totals = totals};
}

BinCounter::BinCounter(Pass& pass, const std::optional<View>& attribute, const BinRange& range)
    : pass_(&pass),
      range_(range),
      copies_(attribute && !pass.on_cuda() && range.count <= tuned::cpu::max_copied_bins
                  ? tuned::cpu::bin_copies
                  : 1),
      copy_length_(range.count + 1 + tuned::dummy_slots),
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
  kernels::BinMarked arguments =
      marked_attributes(chunk, mask, *attributes_, own_row(slots_, chunk, copies_ * copy_length_));
  range_.fill(arguments);
  arguments.copy_stride = copies_ > 1 ? copy_length_ : 0;
  chunk.launcher.run(kernels::BinMarked::find({}), arguments);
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
  for_each_block_in_parallel(axes, workers == 1 ? block_limit : tuned::cpu::task_bytes, workers,
                             add_block);
}

void BinCounter::add_all() const {
  if (reads_plain_bytes()) {
    add_plain_bytes();
    return;
  }
  const Marker marker(*pass_);
  const std::optional<EventTest>& test = marker.event_test();
  const bool may_fuse = attributes_ && attributes_->stride() == 1 &&
                        range_.count <= tuned::cuda::block_bins &&
                        halation_type_size(attributes_->type()) == sizeof(uint32_t);
  pass_->run([&](const Chunk& chunk) {
    if (may_fuse && test && test->uses_bitmap(chunk)) {
      auto arguments = test->with_bitmap<kernels::BinWithBitmap>(chunk);
      arguments.attribute = attributes_->read(chunk);
      range_.fill(arguments);
      arguments.totals = own_row(slots_, chunk, copy_length_);
      chunk.launcher.run(kernels::BinWithBitmap::find({}), arguments);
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
