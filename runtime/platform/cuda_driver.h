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
  Function<int*> count_devices{"cuDeviceGetCount"};
  Function<int*, int> get_device{"cuDeviceGet"};
  Function<size_t*, int> total_memory{"cuDeviceTotalMem_v2"};
  Function<int*> current_device{"cuCtxGetDevice"};
  Function<int*, int, int> device_attribute{"cuDeviceGetAttribute"};
  Function<void**, int> retain_primary_context{"cuDevicePrimaryCtxRetain"};
  Function<int> release_primary_context{"cuDevicePrimaryCtxRelease_v2"};
  Function<void**> current_context{"cuCtxGetCurrent"};
  Function<void*> push_context{"cuCtxPushCurrent_v2"};
  Function<void**> pop_context{"cuCtxPopCurrent_v2"};
  Function<void*, int, const void*> pointer_attribute{"cuPointerGetAttribute"};
  Function<void*, void**> stream_context{"cuStreamGetCtx"};
  Function<void*, int*> capture_status{"cuStreamIsCapturing"};
  Function<int*> exchange_capture_mode{"cuThreadExchangeStreamCaptureMode"};
  Function<void**, const void*> create_pool{"cuMemPoolCreate"};
  Function<void*, int, void*> set_pool_attribute{"cuMemPoolSetAttribute"};
  Function<void*> destroy_pool{"cuMemPoolDestroy"};
  Function<void**, size_t, void*, void*> allocate_in_stream{"cuMemAllocFromPoolAsync"};
  Function<void*, void*> free_in_stream{"cuMemFreeAsync"};
  Function<void**, size_t> allocate{"cuMemAlloc_v2"};
  Function<void*> free{"cuMemFree_v2"};
  Function<void*, const void*, size_t, void*> upload{"cuMemcpyHtoDAsync_v2"};
  Function<void*, const void*, size_t, void*> download{"cuMemcpyDtoHAsync_v2"};
  Function<void*, unsigned char, size_t, void*> set_bytes{"cuMemsetD8Async"};
  Function<void*, unsigned, size_t, void*> set_words{"cuMemsetD32Async"};
  Function<void**, unsigned> create_stream{"cuStreamCreate"};
  Function<void*> destroy_stream{"cuStreamDestroy_v2"};
  Function<void*, int> begin_capture{"cuStreamBeginCapture_v2"};
  Function<void*, void**> end_capture{"cuStreamEndCapture"};
  Function<void**, void*, uint64_t> ready_graph{"cuGraphInstantiateWithFlags"};
  Function<void*, void*> launch_graph{"cuGraphLaunch"};
  Function<void*> destroy_graph{"cuGraphDestroy"};
  Function<void*> destroy_ready_graph{"cuGraphExecDestroy"};
  Function<void*> wait_for_stream{"cuStreamSynchronize"};
  Function<void**, const void*, const int*, const int64_t*, unsigned, int*, void**, unsigned>
      load_library{"cuLibraryLoadData"};
  Function<void*> unload_library{"cuLibraryUnload"};
  Function<void**, void*, const char*> find_kernel{"cuLibraryGetKernel"};
  Function<void**, void*> load_kernel{"cuKernelGetFunction"};
  Function<int, int, void*, int> set_kernel_attribute{"cuKernelSetAttribute"};
  Function<void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*,
           void**, void**>
      launch{"cuLaunchKernel"};
};

const Driver& driver();

}  // namespace halation::detail::cuda
