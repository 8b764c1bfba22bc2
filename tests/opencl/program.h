// OpenCL C, built for the first CPU device and launched as CUDA would launch it.
#pragma once

#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

#include <array>
#include <map>
#include <string>

namespace halation::test {

class OpenClKernel {
 public:
  using Extents = std::array<size_t, 3>;

  explicit OpenClKernel(cl_kernel kernel) : kernel_(kernel) {}

  // Each argument points at its value, and a buffer's value is a host address. Waits for the end.
  [[nodiscard]] bool run(const Extents& blocks, const Extents& threads, size_t shared_bytes,
                         void* const* arguments) const;

 private:
  cl_kernel kernel_;
};

class OpenClProgram {
 public:
  static bool has_device();

  // Prints the compiler's errors, if any.
  explicit OpenClProgram(const char* source);

  [[nodiscard]] bool is_built() const { return !kernels_.empty(); }
  [[nodiscard]] const OpenClKernel& kernel(const char* name) const { return kernels_.at(name); }

 private:
  std::map<std::string, OpenClKernel> kernels_;
};

}  // namespace halation::test
