// One pass over the events, in pieces that are numbered in input order. On the CPU a piece fits the
// cache, and goes through all of its kernels on one thread.
#pragma once

#include <atomic>

#include "runtime/core/call.h"
#include "runtime/count/source.h"
#include "runtime/platform/thread_pool.h"

namespace halation::detail {

// A range along one axis, at one index of the axes outside it.
struct Piece {
  Launcher launcher;
  int worker = 0;
  int64_t number = 0;
  int64_t first = 0, size = 0;  // in events
  int axis = 0;
  int64_t extent = 0;

  // Its part of one of the source's views.
  [[nodiscard]] View of(View whole) const;
};

struct SweepLimits {
  int64_t workers = max_threads;
  // Enough to hide a piece's launches, and few enough to bound its scratch.
  int64_t cuda_events = 1 << 24;
};

class Sweep {
 public:
  Sweep(Call& call, const CountSource& source, const SweepLimits& limits = {});

  [[nodiscard]] Call& call() const { return *call_; }
  [[nodiscard]] const CountSource& source() const { return *source_; }
  [[nodiscard]] bool on_cuda() const { return call_->launcher().on_cuda(); }
  [[nodiscard]] int workers() const { return workers_; }
  // No piece is larger. It is a multiple of a mask's padding.
  [[nodiscard]] int64_t room() const { return room_; }
  // Whether a visit has thrown, so that no other should wait for it.
  [[nodiscard]] bool failed() const { return failed_; }

  // A row for each worker, of at least this length.
  [[nodiscard]] View scratch(int type, int64_t length) const;

  // Pieces start in order, and no two that run at once share a worker.
  void run(const std::function<void(const Piece&)>& visit);

 private:
  Call* call_;
  const CountSource* source_;
  int axis_ = 0;
  int64_t step_ = 1;   // along that axis
  int64_t inner_ = 1;  // the events at one index of it
  int64_t pieces_ = 0, room_ = 0;
  int workers_ = 1;
  std::atomic<bool> failed_ = false;
};

// The piece's worker's row of a Sweep's scratch.
Buffer own_row(const View& scratch, const Piece& piece, int64_t length);

// The stride that steps through all of a view in C order, if there is one.
std::optional<int64_t> flat_stride(const View& view);

// Hands kernels the pieces of a view along one axis, through scratch where it is not fit for them.
class Column {
 public:
  enum class Strides { any, dense };

  Column(const Sweep& sweep, const View& view, int type, Strides strides);

  [[nodiscard]] Buffer read(const Piece& piece) const;
  [[nodiscard]] int type() const { return type_; }
  [[nodiscard]] int64_t stride() const { return stride_; }
  [[nodiscard]] bool is_staged() const { return staging_.has_value(); }

 private:
  View view_;
  int type_;
  int64_t stride_ = 1;
  std::optional<View> staging_;
};

// The same memory, as a candidate of a kernel's Typed input.
inline Buffer retyped(Buffer buffer, int type) {
  buffer.type = type;
  return buffer;
}

// In C order, with the model's shape.
View packed_like(const View& model, const void* data, int type);

}  // namespace halation::detail
