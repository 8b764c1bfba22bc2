#include "runtime/count/compaction.h"

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "kernels/count_table.h"
#include "runtime/core/blocks.h"
#include "runtime/core/positions.h"

namespace halation::detail::count {
namespace {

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
    : counts_(pass.scratch(HALATION_I32, position_counts(pass.call().launcher(), pass.room()))),
      positions_(pass.scratch(HALATION_I32, position_room(pass.room()))),
      span_(pass.call().scratch(HALATION_I64, {2})) {
  pass.call().zero(span_);
}

Buffer Positions::find(const Chunk& chunk, const Buffer& mask) const {
  void* const counts = own_row(counts_, chunk, 1).data;
  const Buffer positions = own_row(positions_, chunk, chunk.size);
  if (!chunk.launcher.on_cuda())
    return own_row(positions_, chunk,
                   find_positions(chunk.launcher, mask, 0, counts, positions.data));
  launch_positions(chunk.launcher, mask, counts, span_.data, positions);
  return positions;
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
  // On CUDA, three or four columns of words share one reading of the positions.
  for (std::span<const Transfer> rest = transfers_; !rest.empty();) {
    const auto is_alike = [&](const Transfer& other) {
      return other.unit() == HALATION_U32 && other.bytes == rest.front().bytes;
    };
    const size_t alike = std::ranges::find_if_not(rest, is_alike) - rest.begin();
    const size_t count = alike > 2 && pass_->on_cuda() ? alike : 1;
    take(rest.first(count), chunk, positions, *start);
    rest = rest.subspan(count);
  }
}

// A record moves in words where its first field is made of them, and it ends on one.
int Compaction::Transfer::unit() const {
  if (!column) return HALATION_I64;
  return bytes_of(to.type) >= 4 && bytes % 4 == 0 ? HALATION_U32 : HALATION_U8;
}

void Compaction::take(std::span<const Transfer> transfers, const Chunk& chunk,
                      const Buffer& positions, int64_t start) const {
  const int unit = transfers.front().unit();
  const int64_t fields = transfers.front().bytes / bytes_of(unit);
  const auto units = [&](const View& to, int64_t elements) {
    return elements * (bytes_of(to.type) / bytes_of(unit));
  };

  kernels::Take arguments{};
  arguments.positions = positions;
  arguments.first = chunk.first;
  arguments.span = Buffer(positions_.span().data, HALATION_I64, {{2}});
  arguments.fields = fields;
  // The output is cut into windows that 32-bit offsets reach.
  int64_t window = block_limit;
  for (size_t index = 0; const Transfer& transfer : transfers) {
    const View& to = transfer.to;
    window = std::clamp<int64_t>(block_limit / (std::abs(units(to, to.strides[0])) + 1), 1, window);
    if (!transfer.column) continue;
    const Buffer column = transfer.column->read(chunk);
    const auto [extent, stride] = column.dimensions[0];
    // The last fills the kernel's spare columns.
    std::fill(arguments.records.begin() + index++, arguments.records.end(),
              Buffer(column.data, unit, {{fields}, {extent, units(to, stride)}}));
  }

  // The host of a CUDA call does not know which window the chunk falls in, and tries each that it
  // might.
  const int64_t end =
      std::min(transfers.front().to.shape[0],
               (pass_->on_cuda() ? chunk.first : start) + positions.dimensions[0].extent);
  const auto layout =
      transfers.size() > 1 ? kernels::Take::Layout::together : kernels::Take::Layout::any;
  for (int64_t begin = start; begin < end; begin += window) {
    const int64_t size = std::min(window, end - begin);
    for (size_t index = 0; const Transfer& transfer : transfers) {
      const View& to = transfer.to;
      std::fill(arguments.output.begin() + index++, arguments.output.end(),
                Buffer(element_at(to, begin * to.strides[0]), unit,
                       {{fields}, {size, units(to, to.strides[0])}}));
    }
    arguments.skipped = begin;
    arguments.capacity = size;
    if (!pass_->on_cuda()) {
      arguments.positions = Buffer(static_cast<const int32_t*>(positions.data) + (begin - start),
                                   HALATION_I32, {{size}});
    }
    chunk.launcher.run(kernels::Take::find({.type = unit, .layout = layout}), arguments);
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
