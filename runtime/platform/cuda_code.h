// Loads a kernel's code into the driver, with as little compiling as it can.
//
// Halide's module for a kernel is PTX, with an entry point for each case that its schedule tells
// apart: a conversion has 24. The driver takes tenths of a second to compile that. So where the
// build has assembled machine code for this GPU, that is loaded. Otherwise the driver is given the
// one entry point that is about to run. Code is loaded as a CUDA "library", which belongs to no
// context, so contexts may come and go.
#pragma once

#include <atomic>
#include <string>
#include <string_view>

#include "runtime/core/kernel.h"
#include "runtime/platform/cuda_device.h"

namespace halation::detail::cuda {

class Module {
 public:
  explicit Module(const char* ptx) : ptx_(ptx) {}
  ~Module();
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  // The CUkernel of an entry point, for the current context's GPU. Any thread may ask. `name` is a
  // constant of the generated code's, so its address stands for it.
  void* entry_point(const Row& row, const char* name, const Device& device);

 private:
  struct Loaded;

  [[nodiscard]] void* find(const char* name, const Device& device) const;

  const char* ptx_;  // packed
  std::atomic<Loaded*> latest_ = nullptr;
};

// The module without its other entry points.
std::string with_entry_point_alone(std::string_view ptx, std::string_view name);

}  // namespace halation::detail::cuda
