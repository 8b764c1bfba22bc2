#include "runtime/platform/cuda_driver.h"

#include <dlfcn.h>

#include <string>

#include "runtime/core/error.h"

namespace halation::detail::cuda {
namespace {

// From cuda.h.
constexpr int error_out_of_memory = 2;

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

}  // namespace halation::detail::cuda
