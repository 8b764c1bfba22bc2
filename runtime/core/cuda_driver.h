// The CUDA driver, opened on first use so that nothing needs it to link or to start.
#pragma once

#include <cstddef>
#include <cstdint>

namespace halation::detail::cuda {

// The driver's function of this name. Fails with HALATION_NO_DEVICE where there is no usable GPU.
void* find_function(const char* name);

void check(int result, const char* function);

// One driver function, which throws where it fails. Handles and device pointers are all void*.
template <class... Parameters>
class Function {
 public:
  explicit Function(const char* name)
      : name_(name), address_(reinterpret_cast<int (*)(Parameters...)>(find_function(name))) {}

  void operator()(Parameters... arguments) const { check(address_(arguments...), name_); }
  [[nodiscard]] int unchecked(Parameters... arguments) const { return address_(arguments...); }

 private:
  const char* name_;
  int (*address_)(Parameters...);
};

struct Driver {
  Function<int*, int> get_device{"cuDeviceGet"};
  Function<int*> current_device{"cuCtxGetDevice"};
  Function<int*, int, int> device_attribute{"cuDeviceGetAttribute"};
  Function<void**, int> retain_primary_context{"cuDevicePrimaryCtxRetain"};
  Function<int> release_primary_context{"cuDevicePrimaryCtxRelease_v2"};
  Function<void**> current_context{"cuCtxGetCurrent"};
  Function<void*> push_context{"cuCtxPushCurrent_v2"};
  Function<void**> pop_context{"cuCtxPopCurrent_v2"};
  Function<void*, int, const void*> pointer_attribute{"cuPointerGetAttribute"};
  Function<void**, size_t, void*> allocate{"cuMemAllocAsync"};
  Function<void*, void*> free{"cuMemFreeAsync"};
  Function<void*, const void*, size_t, void*> upload{"cuMemcpyHtoDAsync_v2"};
  Function<void*, const void*, size_t, void*> download{"cuMemcpyDtoHAsync_v2"};
  Function<void*, unsigned char, size_t, void*> set_bytes{"cuMemsetD8Async"};
  Function<void*> wait_for_stream{"cuStreamSynchronize"};
  Function<void**, const void*, const int*, const int64_t*, unsigned, int*, void**, unsigned>
      load_library{"cuLibraryLoadData"};
  Function<void*> unload_library{"cuLibraryUnload"};
  Function<void**, void*, const char*> find_kernel{"cuLibraryGetKernel"};
  Function<int, int, void*, int> set_kernel_attribute{"cuKernelSetAttribute"};
  Function<void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*,
           void**, void**>
      launch{"cuLaunchKernel"};
};

const Driver& driver();

// Makes a context current while it lives: the given one, else the thread's own, else the primary
// context of the GPU that holds `memory` (of the first GPU, where that is null).
class ContextScope {
 public:
  ContextScope(void* given, const void* memory);
  ~ContextScope();
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;

 private:
  const Driver* pushed_by_ = nullptr;
};

struct Device {
  int handle = 0;
  int multiprocessors = 0;
  int most_shared_bytes = 0;  // of a block
};

// That of the current context.
Device current_device();

// Whether kernels of the current context can read this address.
bool is_device_pointer(const void* pointer);

}  // namespace halation::detail::cuda
