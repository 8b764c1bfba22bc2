// A pipeline and its plans, as text.
#pragma once

#include "compiler/planner/plan.h"

namespace halation::compiler {

// The inputs, params, stages and outputs, with their types and ranges.
std::string describe_types(const Graph& graph);

// The rewrites, and then each kernel: what is fused into it, its halo, its tiles, and its
// operations and bytes.
std::string describe_plan(const Sources& sources, const Plan& plan);
// CUDA's is given apart only where it has other kernels than the CPU's.
std::string describe_plans(const Sources& sources, const Plan& on_cpu, const Plan& on_cuda);

}  // namespace halation::compiler
