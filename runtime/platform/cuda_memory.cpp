#include "runtime/platform/cuda_memory.h"

#include <algorithm>
#include <array>
#include <mutex>

#include "runtime/platform/cuda_device.h"
#include "runtime/platform/unload.h"
#include "schedules/tuning/runtime.h"

namespace halation::detail::cuda {
namespace {

namespace tuned = tuning::runtime::cuda;

// From cuda.h.
constexpr int release_threshold = 4;
constexpr int relaxed_capture = 2;
struct PoolProperties {
  int pinned = 1, handle_types = 0, on_a_device = 1, ordinal = 0;
  std::array<uint64_t, 9> reserved{};
};

// The driver's own pool gives its memory back at every wait, and mapping it again costs more than
// most calls. Its threshold is the application's to set, so Halation has a pool of its own.
void* pool_of(const Device& device) {
  static std::mutex mutex;
  static std::array<void*, max_devices> pools;
  const std::scoped_lock lock(mutex);
  void*& pool = pools[device.ordinal];
  if (pool != nullptr) return pool;

  size_t total = 0;
  driver().total_memory(&total, device.handle);
  uint64_t kept = std::min(total / tuned::kept_share, tuned::max_kept_bytes);
  // A first call may come while a graph is captured, which by default forbids this.
  int mode = relaxed_capture;
  driver().exchange_capture_mode(&mode);
  const PoolProperties properties{.ordinal = device.ordinal};
  void* made = nullptr;
  int result = driver().create_pool.unchecked(&made, &properties);
  if (result == 0) result = driver().set_pool_attribute.unchecked(made, release_threshold, &kept);
  driver().exchange_capture_mode(&mode);
  check(result, "cuMemPoolCreate");
  pool = made;
  at_unload([made] { static_cast<void>(driver().destroy_pool.unchecked(made)); });
  return pool;
}

}  // namespace

OwnedMemory allocate(size_t bytes, void* stream) {
  const Device& device = current_device();
  void* memory = nullptr;
  if (device.has_pools) {
    driver().allocate_in_stream(&memory, bytes, pool_of(device), stream);
    return {memory, [stream](void* own) {
              static_cast<void>(driver().free_in_stream.unchecked(own, stream));
            }};
  }
  driver().allocate(&memory, bytes);
  return {memory, [stream](void* own) {
            static_cast<void>(driver().wait_for_stream.unchecked(stream));
            static_cast<void>(driver().free.unchecked(own));
          }};
}

}  // namespace halation::detail::cuda
