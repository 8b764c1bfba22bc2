#include "runtime/core/cuda_driver.h"

#include <dlfcn.h>

#include <map>
#include <mutex>
#include <string>

#include "runtime/core/error.h"
#include "runtime/core/unload.h"

namespace halation::detail::cuda {
namespace {

// From cuda.h.
constexpr int error_out_of_memory = 2;
constexpr int attribute_device_pointer = 3;
constexpr int attribute_device_ordinal = 9;
constexpr int attribute_multiprocessors = 16;
constexpr int attribute_most_shared_bytes = 97;

std::string describe(void* library, int result) {
  const char* text = nullptr;
  if (void* function = dlsym(library, "cuGetErrorString")) {
    reinterpret_cast<int (*)(int, const char**)>(function)(result, &text);
  }
  return text != nullptr ? text : "error " + std::to_string(result);
}

struct Library {
  void* handle = nullptr;
  std::string problem;
};

Library open_library() {
  void* handle = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  void* initialise = handle != nullptr ? dlsym(handle, "cuInit") : nullptr;
  if (initialise == nullptr) return {nullptr, "the NVIDIA driver (libcuda.so.1) is not installed"};
  const int result = reinterpret_cast<int (*)(unsigned)>(initialise)(0);
  if (result != 0) return {nullptr, "the driver found no usable GPU: " + describe(handle, result)};
  return {handle, ""};
}

void* library() {
  static const Library opened = open_library();
  if (opened.handle == nullptr) fail(HALATION_NO_DEVICE, "CUDA is not available: ", opened.problem);
  return opened.handle;
}

// Kept, as CUDA's own runtime does: making one takes a third of a second.
void* primary_context(int ordinal) {
  static std::mutex mutex;
  static std::map<int, void*> contexts;
  const std::scoped_lock lock(mutex);
  void*& context = contexts[ordinal];
  if (context == nullptr) {
    int device = 0;
    driver().get_device(&device, ordinal);
    driver().retain_primary_context(&context, device);
    at_unload([device] { static_cast<void>(driver().release_primary_context.unchecked(device)); });
  }
  return context;
}

}  // namespace

void* find_function(const char* name) {
  void* function = dlsym(library(), name);
  if (function == nullptr) {
    fail(HALATION_NO_DEVICE, "CUDA is not available: the driver lacks ", name,
         "; one for CUDA 12 or later is needed");
  }
  return function;
}

void check(int result, const char* function) {
  if (result == 0) return;
  fail(result == error_out_of_memory ? HALATION_OUT_OF_MEMORY : HALATION_DEVICE_ERROR, function,
       " failed: ", describe(library(), result));
}

const Driver& driver() {
  static const Driver functions;
  return functions;
}

ContextScope::ContextScope(void* given, const void* memory) {
  void* current = nullptr;
  driver().current_context(&current);
  if (given == nullptr && current == nullptr) {
    int ordinal = 0;
    // A pointer that the driver does not know is refused later, by name.
    const bool known =
        driver().pointer_attribute.unchecked(&ordinal, attribute_device_ordinal, memory) == 0;
    given = primary_context(known ? ordinal : 0);
  }
  if (given != nullptr && given != current) {
    driver().push_context(given);
    pushed_by_ = &driver();
  }
}

ContextScope::~ContextScope() {
  void* popped = nullptr;
  if (pushed_by_ != nullptr) static_cast<void>(pushed_by_->pop_context.unchecked(&popped));
}

Device current_device() {
  Device device;
  driver().current_device(&device.handle);
  driver().device_attribute(&device.multiprocessors, attribute_multiprocessors, device.handle);
  driver().device_attribute(&device.most_shared_bytes, attribute_most_shared_bytes, device.handle);
  return device;
}

bool is_device_pointer(const void* pointer) {
  void* on_device = nullptr;
  return driver().pointer_attribute.unchecked(static_cast<void*>(&on_device),
                                              attribute_device_pointer, pointer) == 0;
}

}  // namespace halation::detail::cuda
