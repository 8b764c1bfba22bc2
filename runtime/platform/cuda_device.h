// Which GPU a call runs on, and what that GPU can do.
//
// A process may have several GPUs, some too old for the kernels, and each thread has a current
// context that need not be the data's. A call runs in the first of these that there is:
//
//   1. the context that the caller names;
//   2. the current one, unless another GPU holds the data;
//   3. that of the caller's stream;
//   4. the primary context of the GPU that holds the data, or else of the first that is new enough.
#pragma once

#include "runtime/platform/cuda_driver.h"

namespace halation::detail::cuda {

inline constexpr int max_devices = 64;

struct Device {
  int ordinal = 0, handle = 0;
  int capability = 0;  // 90 for 9.0
  int multiprocessors = 0;
  int max_shared_bytes = 0;  // of a block
  bool has_pools = false;    // of memory that is ordered in streams, which a vGPU may lack
};

// Fails with HALATION_NO_DEVICE where every GPU is too old.
const Device& first_usable_device();

// That of the current context.
const Device& current_device();

// Makes a call's context current while it lives. Any of the three may be null.
class ContextScope {
 public:
  explicit ContextScope(void* given = nullptr, void* stream = nullptr, const void* data = nullptr);
  ~ContextScope();
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;

 private:
  void leave() noexcept;

  const Driver* pushed_by_ = nullptr;
};

// Whether kernels of the current context, queued on this stream, can read this address.
bool is_device_pointer(const void* pointer, void* stream);

// Whether its work goes into a graph.
bool is_captured(void* stream);

}  // namespace halation::detail::cuda
