#include "runtime/platform/cuda_device.h"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <span>

#include "runtime/core/error.h"
#include "runtime/platform/unload.h"

namespace halation::detail::cuda {
namespace {

// The PTX is written for this.
constexpr int oldest_capability = 70;

// From cuda.h.
enum DeviceAttribute {
  multiprocessors = 16,
  capability_major = 75,
  capability_minor = 76,
  max_shared_bytes = 97,
  has_pools = 115
};
enum PointerAttribute { memory_type = 2, device_pointer = 3, is_managed = 8, device_ordinal = 9 };
constexpr int device_memory = 2;
// The handles up to this stand for a default stream of whichever context is current.
constexpr uintptr_t last_default_stream = 2;

Device describe(int ordinal) {
  int handle = 0;
  driver().get_device(&handle, ordinal);
  const auto attribute = [&](DeviceAttribute which) {
    int value = 0;
    driver().device_attribute(&value, which, handle);
    return value;
  };
  return {ordinal,
          handle,
          (10 * attribute(capability_major)) + attribute(capability_minor),
          attribute(multiprocessors),
          attribute(max_shared_bytes),
          attribute(has_pools) != 0};
}

// In an array, which has no destructor to run while another thread still calls.
std::span<const Device> devices() {
  static std::array<Device, max_devices> all;
  static const size_t count = [] {
    int found = 0;
    driver().count_devices(&found);
    found = std::min(found, max_devices);
    for (int ordinal = 0; ordinal < found; ++ordinal) all[ordinal] = describe(ordinal);
    return found;
  }();
  return std::span(all).first(count);
}

bool is_usable(const Device& device) {
  return device.capability >= oldest_capability;
}

void require_usable(const Device& device) {
  if (is_usable(device)) return;
  fail(HALATION_NO_DEVICE, "CUDA is not available: GPU ", device.ordinal,
       " has compute capability ", device.capability / 10, '.', device.capability % 10, ", and ",
       oldest_capability / 10, ".0 or later is needed");
}

// Null for memory that every GPU can reach, and for any that the driver does not know.
const Device* holder_of(const void* data) {
  const auto attribute = [&](PointerAttribute which) {
    int value = 0;
    return driver().pointer_attribute.unchecked(&value, which, data) == 0 ? value : -1;
  };
  if (data == nullptr || devices().size() == 1 || attribute(memory_type) != device_memory ||
      attribute(is_managed) > 0) {
    return nullptr;
  }
  const auto holder = std::ranges::find(devices(), attribute(device_ordinal), &Device::ordinal);
  return holder == devices().end() ? nullptr : &*holder;
}

// Kept, as CUDA's own runtime does: making one takes a third of a second.
void* primary_context(const Device& device) {
  static std::mutex mutex;
  static std::array<void*, max_devices> contexts;
  const std::scoped_lock lock(mutex);
  void*& context = contexts[device.ordinal];
  if (context == nullptr) {
    driver().retain_primary_context(&context, device.handle);
    at_unload([handle = device.handle] {
      static_cast<void>(driver().release_primary_context.unchecked(handle));
    });
  }
  return context;
}

void* context_for(void* current, void* stream, const void* data) {
  const Device* const holder = holder_of(data);
  if (current != nullptr &&
      (holder != nullptr ? holder == &current_device() : is_usable(current_device()))) {
    return current;
  }
  if (reinterpret_cast<uintptr_t>(stream) > last_default_stream) {
    void* own = nullptr;
    driver().stream_context(stream, &own);
    return own;
  }
  if (holder != nullptr) require_usable(*holder);
  return primary_context(holder != nullptr ? *holder : first_usable_device());
}

// The kernel does the reading, so that an address with nothing behind it is no fault.
bool host_can_read(const void* pointer) {
  char byte = 0;
  const iovec target{&byte, 1};
  const iovec source{const_cast<void*>(pointer), 1};
  return process_vm_readv(getpid(), &target, 1, &source, 1, 0) == 1;
}

}  // namespace

const Device& first_usable_device() {
  if (devices().empty()) fail(HALATION_NO_DEVICE, "CUDA is not available: there is no GPU");
  const auto found = std::ranges::find_if(devices(), is_usable);
  if (found == devices().end()) require_usable(devices().front());
  return *found;
}

const Device& current_device() {
  int handle = 0;
  driver().current_device(&handle);
  const auto found = std::ranges::find(devices(), handle, &Device::handle);
  if (found == devices().end())
    fail(HALATION_UNSUPPORTED, "Halation uses the first ", max_devices, " GPUs alone");
  return *found;
}

ContextScope::ContextScope(void* given, void* stream, const void* data) {
  void* current = nullptr;
  driver().current_context(&current);
  void* const chosen = given != nullptr ? given : context_for(current, stream, data);
  if (chosen != current) {
    driver().push_context(chosen);
    pushed_by_ = &driver();
  }
  try {
    require_usable(current_device());
  } catch (...) {
    leave();
    throw;
  }
}

ContextScope::~ContextScope() {
  leave();
}

void ContextScope::leave() noexcept {
  void* popped = nullptr;
  if (pushed_by_ != nullptr) static_cast<void>(pushed_by_->pop_context.unchecked(&popped));
}

bool is_device_pointer(const void* pointer, void* stream) {
  void* on_device = nullptr;
  void* const answer = static_cast<void*>(&on_device);
  if (driver().pointer_attribute.unchecked(answer, device_pointer, pointer) == 0) return true;
  // What a graph allocates while it is captured is only an address, until the graph runs.
  return is_captured(stream) && !host_can_read(pointer);
}

bool is_captured(void* stream) {
  int status = 0;
  return driver().capture_status.unchecked(stream, &status) == 0 && status != 0;
}

}  // namespace halation::detail::cuda
