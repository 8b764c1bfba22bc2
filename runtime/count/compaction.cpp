#include "runtime/count/compaction.h"

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "contract/count.h"
#include "kernels/count_table.h"
#include "runtime/core/blocks.h"
#include "schedules/tuning/count.h"

namespace halation::detail::count {
namespace {

using namespace contract::count;

// The events whose positions a CUDA block finds.
constexpr int position_group =
    run_events * tuning::count::cuda::position_parts * tuning::count::cuda::position_parts;

int64_t bytes_of(int type) {
  return static_cast<int64_t>(halation_type_size(type));
}

int64_t stride_bytes(const View& view) {
  return view.strides[view.rank - 1] * bytes_of(view.type);
}

// Whether each element of `next` starts `bytes` after that of `view`.
bool follows(const View& next, const View& view, int64_t bytes) {
  return stride_bytes(next) == stride_bytes(view) &&
         reinterpret_cast<uintptr_t>(next.data) == reinterpret_cast<uintptr_t>(view.data) + bytes;
}

}  // namespace

Positions::Positions(const Pass& pass)
    : counts_(pass.scratch(HALATION_I32,
                           (pass.room() / (pass.on_cuda() ? position_group : position_batch)) + 1)),
      positions_(pass.scratch(HALATION_I32, pass.room() + position_batch)),
      span_(pass.call().scratch(HALATION_I64, {2})) {
  pass.call().zero(span_);
}

Buffer Positions::find(const Chunk& chunk, const Buffer& mask) const {
  const int64_t padded = mask.dimensions[0].extent;
  const int64_t words = padded / position_batch;
  const Buffer packed(mask.data, HALATION_U64, {{words}});
  const Buffer positions = own_row(positions_, chunk, padded + position_batch);
  if (chunk.launcher.on_cuda()) {
    chunk.launcher.run(kernels::Positions::find({}),
                       {.mask = packed,
                        .counts = own_row(counts_, chunk, ceil_div(padded, position_group)),
                        .span_out = Buffer(span_.data, HALATION_I64, {{2}}),
                        .output = positions});
    return own_row(positions_, chunk, chunk.size);
  }
  const Buffer starts = own_row(counts_, chunk, words + 1);
  chunk.launcher.run(kernels::Positions::find({}),
                     {.mask = packed, .counts = starts, .output = positions});
  return own_row(positions_, chunk, static_cast<const int32_t*>(starts.data)[words]);
}

void Compaction::add_field(const View& from, const View& to) {
  const Column column(*pass_, from, to.type, Column::Strides::any);
  Transfer added{column, from, to, bytes_of(to.type)};
  const auto precedes = [](const Transfer& first, const Transfer& second) {
    return first.column && second.column && !first.column->is_staged() &&
           !second.column->is_staged() && follows(second.from, first.from, first.bytes) &&
           follows(second.to, first.to, first.bytes);
  };
  std::erase_if(transfers_, [&](const Transfer& other) {
    const int64_t bytes = other.bytes + added.bytes;
    if (precedes(other, added)) {
      added = other;
    } else if (!precedes(added, other)) {
      return false;
    }
    added.bytes = bytes;
    return true;
  });
  transfers_.push_back(added);
}

void Compaction::add_indices(const View& to) {
  transfers_.push_back({std::nullopt, {}, to, bytes_of(to.type)});
}

std::optional<int64_t> Compaction::claim_places(const Chunk& chunk, int64_t count) {
  while (next_chunk_ != chunk.number) {
    if (pass_->failed()) return std::nullopt;
    std::this_thread::yield();
  }
  const int64_t start = claimed_;
  claimed_ += count;
  ++next_chunk_;
  return start;
}

void Compaction::add(const Chunk& chunk, const Buffer& mask) {
  const Buffer positions = positions_.find(chunk, mask);
  const std::optional<int64_t> start =
      pass_->on_cuda() ? 0 : claim_places(chunk, positions.dimensions[0].extent);
  if (!start) return;
  for (const Transfer& transfer : transfers_) take(transfer, chunk, positions, *start);
}

void Compaction::take(const Transfer& transfer, const Chunk& chunk, const Buffer& positions,
                      int64_t start) const {
  const View& to = transfer.to;
  // A record moves in words where its first field is made of them, and it ends on one.
  const bool in_words = bytes_of(to.type) >= 4 && transfer.bytes % 4 == 0;
  const int word = in_words ? HALATION_U32 : HALATION_U8;
  const int unit = transfer.column ? word : HALATION_I64;
  const int64_t scale = bytes_of(to.type) / bytes_of(unit);
  const int64_t fields = transfer.bytes / bytes_of(unit);
  const auto records = [&](const void* first, const Buffer::Dimension& events) {
    return Buffer(first, unit, {{fields}, {events.extent, events.stride * scale}});
  };

  kernels::Take arguments{};
  arguments.positions = positions;
  arguments.first = chunk.first;
  arguments.span = Buffer(positions_.span().data, HALATION_I64, {{2}});
  arguments.fields = fields;
  if (transfer.column) {
    const Buffer column = transfer.column->read(chunk);
    arguments.records = records(column.data, column.dimensions[0]);
  }

  // The output is cut into windows that 32-bit offsets reach. The host of a CUDA call does not know
  // which of them the chunk falls in, and tries each that it might.
  const int64_t window = std::max<int64_t>(1, block_limit / (std::abs(to.strides[0] * scale) + 1));
  const int64_t end = std::min(
      to.shape[0], (pass_->on_cuda() ? chunk.first : start) + positions.dimensions[0].extent);
  for (int64_t begin = start; begin < end; begin += window) {
    const int64_t size = std::min(window, end - begin);
    arguments.output = records(element_at(to, begin * to.strides[0]), {size, to.strides[0]});
    arguments.skipped = begin;
    arguments.capacity = size;
    if (!pass_->on_cuda()) {
      arguments.positions = Buffer(static_cast<const int32_t*>(positions.data) + (begin - start),
                                   HALATION_I32, {{size}});
    }
    chunk.launcher.run(kernels::Take::find({.type = unit}), arguments);
  }
}

View Compaction::total() const {
  return pass_->on_cuda() ? slice(positions_.span(), 0, 1, 1)
                          : dense_view(&claimed_, HALATION_I64, {1});
}

void Compaction::restart() {
  claimed_ = 0;
  pass_->call().zero(positions_.span());
}

}  // namespace halation::detail::count
