#include "runtime/count/pass.h"

#include <algorithm>
#include <cstdlib>

#include "contract/count.h"
#include "runtime/core/blocks.h"
#include "runtime/core/copy.h"
#include "schedules/tuning/count.h"

namespace halation::detail::count {
namespace {

namespace tuned = tuning::count::cpu;

using contract::count::mask_padding;

int64_t chunk_limit(const Source& source, bool on_cuda, int64_t cuda_events) {
  int64_t event_bytes = 0;
  int64_t longest_stride = 1;
  for (const std::optional<View>& view : {std::optional(source.value), source.attribute, source.x,
                                          source.y, source.thresholds, source.mask}) {
    if (!view) continue;
    const auto bytes = static_cast<int64_t>(halation_type_size(view->type));
    event_bytes += bytes;
    // In bytes, which are the smallest unit in which a kernel steps through it.
    longest_stride = std::max(longest_stride, std::abs(flat_stride(*view).value_or(1)) * bytes);
  }
  const int64_t cpu_chunk_bytes =
      flat_stride(source.value) == 1 ? tuned::column_bytes : tuned::struct_bytes;
  return std::clamp<int64_t>(block_limit / longest_stride, 1,
                             on_cuda ? cuda_events : cpu_chunk_bytes / (event_bytes + 1));
}

}  // namespace

View Chunk::of(View whole) const {
  int64_t rest = first;
  for (int inner = whole.rank - 1; inner >= 0; --inner) {
    const int64_t length = whole.shape[inner];
    if (inner <= axis) whole = slice(whole, inner, rest % length, inner == axis ? extent : 1);
    rest /= length;
  }
  return whole;
}

Pass::Pass(Call& call, const Source& source, const PassLimits& limits)
    : call_(&call), source_(&source), axis_(source.value.rank - 1) {
  const int64_t events = source.events();
  if (events == 0) return;
  const int64_t limit = chunk_limit(source, on_cuda(), limits.cuda_events);
  const int64_t* shape = source.value.shape;
  while (axis_ > 0 && inner_ * shape[axis_] <= limit) inner_ *= shape[axis_--];

  // Even chunks, which start where a mask is aligned.
  const int64_t extent = shape[axis_];
  chunk_extent_ = ceil_div(extent, ceil_div(extent, limit / inner_));
  if (chunk_extent_ > 2 * int64_t{mask_padding})
    chunk_extent_ = round_up(chunk_extent_, mask_padding);
  chunks_ = events / (inner_ * extent) * ceil_div(extent, chunk_extent_);
  room_ = round_up(chunk_extent_ * inner_, mask_padding);
  const int threads = call.launcher().for_work(events * tuned::operations_per_event).threads;
  workers_ = static_cast<int>(std::clamp<int64_t>(std::min(limits.workers, chunks_), 1, threads));
}

View Pass::scratch(int type, int64_t length) const {
  return call_->scratch(type, {workers_, round_up(length, mask_padding)});
}

void Pass::run(const std::function<void(const Chunk&)>& visit) {
  Launcher launcher = call_->launcher();
  if (launcher.dry_run || chunks_ == 0) return;
  launcher.threads = 1;
  const int64_t extent = source_->value.shape[axis_];
  const int64_t per_line = ceil_div(extent, chunk_extent_);
  std::atomic<int64_t> next = 0;
  parallel_for(workers_, workers_, [&](int64_t /*index*/, int worker) {
    try {
      for (int64_t number = next++; number < chunks_ && !failed_; number = next++) {
        const int64_t start = number % per_line * chunk_extent_;
        const int64_t length = std::min(chunk_extent_, extent - start);
        visit({.launcher = launcher,
               .worker = worker,
               .number = number,
               .first = ((number / per_line * extent) + start) * inner_,
               .size = length * inner_,
               .axis = axis_,
               .extent = length});
      }
    } catch (...) {
      failed_ = true;
      throw;
    }
  });
}

Buffer own_row(const View& scratch, const Chunk& chunk, int64_t length) {
  return {element_at(scratch, chunk.worker * scratch.strides[0]), scratch.type, {{length}}};
}

std::optional<int64_t> flat_stride(const View& view) {
  for (int axis = 1; axis < view.rank; ++axis) {
    if (view.strides[axis - 1] != view.strides[axis] * view.shape[axis]) return std::nullopt;
  }
  return element_count(view) > 1 ? view.strides[view.rank - 1] : 1;
}

View packed_like(const View& model, const void* data, int type) {
  return halation_dense_view(data, static_cast<halation_type>(type), HALATION_CPU, model.rank,
                             model.shape);
}

Column::Column(const Pass& pass, const View& view, int type, Strides strides)
    : view_(view), type_(type) {
  const std::optional<int64_t> stride = flat_stride(view);
  if (view.type == type && stride && (strides == Strides::any || stride == 1)) {
    stride_ = *stride;
  } else {
    staging_ = pass.scratch(type, pass.room());
  }
}

Buffer Column::read(const Chunk& chunk) const {
  if (!staging_) return {element_at(view_, chunk.first * stride_), type_, {{chunk.size, stride_}}};
  const Buffer staged = own_row(*staging_, chunk, chunk.size);
  const View part = chunk.of(view_);
  copy(chunk.launcher, part, packed_like(part, staged.data, type_));
  return staged;
}

}  // namespace halation::detail::count
