// A pipeline and its plan, as text.
#pragma once

#include "compiler/planner/plan.h"

namespace halation::compiler {

// The inputs, params, stages and outputs, with their types and ranges.
std::string describe_types(const Graph& graph);

// Each kernel: what is fused into it, its halo, its tiles and the bytes that it moves.
std::string describe_plan(const Plan& plan);

}  // namespace halation::compiler
