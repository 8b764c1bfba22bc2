// The kernels that a plan needs.
#pragma once

#include <filesystem>

#include "compiler/planner/plan.h"
#include "contract/isa.h"

namespace halation::compiler {

using contract::Isa;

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

}  // namespace halation::compiler
