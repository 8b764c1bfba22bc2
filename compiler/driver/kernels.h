// The kernels that a plan needs, and the one function that has Halide compile them.
#pragma once

#include <filesystem>

#include "compiler/planner/plan.h"
#include "runtime/core/kernel.h"

namespace halation::compiler {

using detail::Isa;

struct KernelJob {
  const Plan* plan;
  const Step* step;
  Variant variant;
  Isa isa;
  std::string symbol;
};

// The CPU levels are in rising order.
std::vector<KernelJob> kernel_jobs(const std::string& name, const std::vector<Plan>& plans,
                                   const std::vector<Isa>& isas);

// Writes STEM.o, and with `listings` the lowered statement and the assembly or PTX. It is in a
// module of its own, so that a pipeline that is compiled already starts without Halide.
extern "C" HALATION_API void halation_compile_kernel(const KernelJob& job,
                                                     const std::string& target,
                                                     const std::filesystem::path& stem,
                                                     bool listings);

}  // namespace halation::compiler
