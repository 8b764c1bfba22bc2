// Stands in for libcuda.so.1, so that the GPU schedules run with no GPU: the memory is the host's,
// and the "PTX" is OpenCL C. Every call is complete on return, so streams mean nothing.
#include <sys/mman.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "tests/opencl/program.h"

namespace {

using halation::test::OpenClKernel;
using halation::test::OpenClProgram;

// From cuda.h.
constexpr int invalid_value = 1, out_of_memory = 2, no_device = 100, launch_failed = 719;

struct Memory {
  std::mutex mutex;
  std::map<const char*, size_t, std::greater<>> sizes;
};

Memory& memory() {
  static Memory ranges;
  return ranges;
}

int remember(const void* first, size_t bytes) {
  const std::scoped_lock lock(memory().mutex);
  memory().sizes[static_cast<const char*>(first)] = bytes;
  return 0;
}

template <class T>
int answer(T* result, T value) {
  *result = value;
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's
#pragma GCC visibility push(default)
extern "C" {

int cuInit(unsigned /*flags*/) {
  return OpenClProgram::has_device() ? 0 : no_device;
}

#define DOES_NOTHING(name) \
  int name() {             \
    return 0;              \
  }
DOES_NOTHING(cuCtxPopCurrent_v2)
DOES_NOTHING(cuCtxPushCurrent_v2)
DOES_NOTHING(cuDevicePrimaryCtxRelease_v2)
DOES_NOTHING(cuDevicePrimaryCtxRetain)
DOES_NOTHING(cuKernelSetAttribute)
DOES_NOTHING(cuLibraryUnload)
DOES_NOTHING(cuMemCreate)
DOES_NOTHING(cuMemMap)
DOES_NOTHING(cuStreamSynchronize)

int cuDeviceGet(int* device, int ordinal) {
  return answer(device, ordinal);
}

int cuCtxGetDevice(int* device) {
  return answer(device, 0);
}

int cuCtxGetCurrent(void** context) {
  return answer<void*>(context, &memory());
}

// The work is cut as for an H100.
int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  constexpr int multiprocessors = 16;
  return answer(value, attribute == multiprocessors ? 132 : 227 << 10);
}

int cuPointerGetAttribute(void* /*value*/, int /*attribute*/, const char* pointer) {
  const std::scoped_lock lock(memory().mutex);
  const auto range = memory().sizes.lower_bound(pointer);
  const bool is_ours = range != memory().sizes.end() && pointer < range->first + range->second;
  return is_ours ? 0 : invalid_value;
}

int cuMemAllocAsync(void** first, size_t bytes, void* /*stream*/) {
  return posix_memalign(first, 256, bytes) == 0 ? remember(*first, bytes) : out_of_memory;
}

int cuMemFreeAsync(char* first, void* /*stream*/) {
  const std::scoped_lock lock(memory().mutex);
  memory().sizes.erase(first);
  std::free(first);
  return 0;
}

// These two put the tests' arrays between guard pages.
int cuMemAddressReserve(void** first, size_t bytes) {
  *first = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return *first != MAP_FAILED ? 0 : out_of_memory;
}

int cuMemSetAccess(void* first, size_t bytes) {
  return mprotect(first, bytes, PROT_READ | PROT_WRITE) == 0 ? remember(first, bytes)
                                                             : out_of_memory;
}

int cuMemcpyHtoDAsync_v2(void* target, const void* source, size_t bytes) {
  std::memcpy(target, source, bytes);
  return 0;
}

int cuMemcpyDtoHAsync_v2(void* target, const void* source, size_t bytes) {
  return cuMemcpyHtoDAsync_v2(target, source, bytes);
}

int cuMemsetD8Async(void* target, unsigned char value, size_t bytes) {
  std::memset(target, value, bytes);
  return 0;
}

int cuLibraryLoadData(OpenClProgram** library, const char* source) {
  *library = new OpenClProgram(source);
  return (*library)->is_built() ? 0 : launch_failed;
}

int cuLibraryGetKernel(const OpenClKernel** kernel, const OpenClProgram* library,
                       const char* name) {
  return answer(kernel, &library->kernel(name));
}

int cuLaunchKernel(const OpenClKernel* kernel, unsigned blocks_x, unsigned blocks_y,
                   unsigned blocks_z, unsigned threads_x, unsigned threads_y, unsigned threads_z,
                   unsigned shared_bytes, void* /*stream*/, void* const* arguments) {
  // CUDA's limits, which are tighter than OpenCL's.
  if (threads_x * threads_y * threads_z > 1024 || blocks_y > 65535 || blocks_z > 65535) {
    return invalid_value;
  }
  const bool ran = kernel->run({blocks_x, blocks_y, blocks_z}, {threads_x, threads_y, threads_z},
                               shared_bytes, arguments);
  return ran ? 0 : launch_failed;
}

}  // extern "C"
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
