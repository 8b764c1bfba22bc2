// One pass over the events, in chunks that are numbered in input order. On the CPU a chunk fits the
// cache, and goes through all of its kernels on one thread.
#pragma once

#include <atomic>

#include "runtime/core/call.h"
#include "runtime/count/source.h"
#include "runtime/platform/thread_pool.h"
#include "schedules/tuning/count.h"

namespace halation::detail::count {

// A range along one axis, at one index of the axes outside it.
struct Chunk {
  Launcher launcher;
  int worker = 0;
  int64_t number = 0;
  int64_t first = 0, size = 0;  // in events
  int axis = 0;
  int64_t extent = 0;

  // Its part of one of the source's views.
  [[nodiscard]] View of(View whole) const;
};

struct PassLimits {
  int64_t workers = max_threads;
  int64_t cuda_events = tuning::count::cuda::chunk_events;
};

class Pass {
 public:
  Pass(Call& call, const Source& source, const PassLimits& limits = {});

  [[nodiscard]] Call& call() const { return *call_; }
  [[nodiscard]] const Source& source() const { return *source_; }
  [[nodiscard]] bool on_cuda() const { return call_->launcher().on_cuda(); }
  [[nodiscard]] int workers() const { return workers_; }
  // No chunk is larger. It is a multiple of a mask's padding.
  [[nodiscard]] int64_t room() const { return room_; }
  // Whether a visit has thrown, so that no other should wait for it.
  [[nodiscard]] bool failed() const { return failed_; }

  // A row for each worker, of at least this length.
  [[nodiscard]] View scratch(int type, int64_t length) const;

  // Chunks start in order, and no two that run at once share a worker.
  void run(const std::function<void(const Chunk&)>& visit);

 private:
  Call* call_;
  const Source* source_;
  int axis_ = 0;
  int64_t chunk_extent_ = 1;  // along that axis
  int64_t inner_ = 1;         // the events at one index of it
  int64_t chunks_ = 0, room_ = 0;
  int workers_ = 1;
  std::atomic<bool> failed_ = false;
};

// The chunk's worker's row of a Pass's scratch.
Buffer own_row(const View& scratch, const Chunk& chunk, int64_t length);

// The stride that steps through all of a view in C order, if there is one.
std::optional<int64_t> flat_stride(const View& view);

// Hands kernels the chunks of a view along one axis, through scratch where it is not fit for them.
class Column {
 public:
  enum class Strides { any, dense };

  Column(const Pass& pass, const View& view, int type, Strides strides);

  [[nodiscard]] Buffer read(const Chunk& chunk) const;
  [[nodiscard]] int type() const { return type_; }
  [[nodiscard]] int64_t stride() const { return stride_; }
  [[nodiscard]] bool is_staged() const { return staging_.has_value(); }

 private:
  View view_;
  int type_;
  int64_t stride_ = 1;
  std::optional<View> staging_;
};

// In C order, with the model's shape.
View packed_like(const View& model, const void* data, int type);

}  // namespace halation::detail::count
