// Runs the stand-in driver's code, which is OpenCL C, on the first device that shares the host's
// memory.
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

#include <algorithm>
#include <iostream>
#include <mutex>
#include <regex>
#include <vector>

#include "tests/driver/code.h"

namespace halation::test::stand_in {
namespace {

struct Device {
  Device() {
    std::array<cl_platform_id, 8> platforms{};
    clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
    for (cl_platform_id platform : platforms) {
      if (id == nullptr && platform != nullptr) {
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &id, nullptr);
      }
    }
    if (id == nullptr) return;
    context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
    queue = clCreateCommandQueueWithProperties(context, id, nullptr, nullptr);
  }

  cl_device_id id = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  std::mutex mutex;
};

Device& device() {
  static Device first;
  return first;
}

size_t size_of(const std::string& type) {
  if (type.ends_with("char")) return 1;
  if (type.ends_with("short")) return 2;
  return type.ends_with("long") || type == "double" ? 8 : 4;
}

cl_int set_argument(cl_kernel kernel, cl_uint index, const void* value, size_t shared_bytes) {
  cl_kernel_arg_address_qualifier space = 0;
  clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, nullptr);
  if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
    return clSetKernelArg(kernel, index, std::max<size_t>(shared_bytes, 1), nullptr);
  }
  if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
    return clSetKernelArgSVMPointer(kernel, index, *static_cast<void* const*>(value));
  }
  std::array<char, 64> type{};
  clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, type.size(), type.data(), nullptr);
  return clSetKernelArg(kernel, index, size_of(type.data()), value);
}

bool run(cl_kernel kernel, const Extents& blocks, const Extents& threads, size_t shared_bytes,
         void* const* arguments) {
  const std::scoped_lock lock(device().mutex);
  cl_uint count = 0;
  cl_int status = clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr);
  for (cl_uint index = 0; index < count && status == CL_SUCCESS; ++index) {
    // Halide adds the last, for shared memory.
    status =
        set_argument(kernel, index, index + 1 < count ? arguments[index] : &count, shared_bytes);
  }
  Extents items{};
  std::ranges::transform(blocks, threads, items.begin(), std::multiplies());
  if (status == CL_SUCCESS) {
    status = clEnqueueNDRangeKernel(device().queue, kernel, 3, nullptr, items.data(),
                                    threads.data(), 0, nullptr, nullptr);
  }
  if (status != CL_SUCCESS) std::cerr << "OpenCL's status is " << status << '\n';
  return status == CL_SUCCESS && clFinish(device().queue) == CL_SUCCESS;
}

}  // namespace

bool can_run_code() {
  return device().queue != nullptr;
}

std::optional<Code> compile(const char* source) {
  // PoCL has no type for halves. Without CUDA the kernels only take their bits apart.
  std::string mended =
      std::regex_replace(source, std::regex(R"(\b(as_)?half(\d*)\b)"), "$1ushort$2");
  // Only the older name takes 64 bits.
  mended = std::regex_replace(mended, std::regex("atomic_cmpxchg"), "atom_cmpxchg");
  // Halide declares shared memory as vectors, and there indexes it before the cast.
  mended =
      std::regex_replace(mended, std::regex(R"((\(volatile __local \w+\*\))&(\w+)\[)"), "&($1$2)[");
  source = mended.c_str();
  cl_program program = clCreateProgramWithSource(device().context, 1, &source, nullptr, nullptr);
  const char* options =
      "-w -cl-kernel-arg-info -cl-fp32-correctly-rounded-divide-sqrt "
      "-Dhalide_popcount=popcount -DMAX_CONSTANT_BUFFER_SIZE=0 -DMAX_CONSTANT_ARGS=0";
  std::string text(1 << 16, '\0');
  if (clBuildProgram(program, 0, nullptr, options, nullptr, nullptr) != CL_SUCCESS) {
    clGetProgramBuildInfo(program, device().id, CL_PROGRAM_BUILD_LOG, text.size(), text.data(),
                          nullptr);
    std::cerr << text.c_str();  // NOLINT(readability-redundant-string-cstr): it ends at a NUL
    return std::nullopt;
  }
  std::vector<cl_kernel> made(64);
  cl_uint count = 0;
  clCreateKernelsInProgram(program, static_cast<cl_uint>(made.size()), made.data(), &count);
  made.resize(count);
  Code code;
  for (cl_kernel kernel : made) {
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, text.size(), text.data(), nullptr);
    code.emplace(text.substr(0, text.find('\0')), std::bind_front(run, kernel));
  }
  return code;
}

}  // namespace halation::test::stand_in
