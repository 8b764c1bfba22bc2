// From a program to code in this process, with no compiler or linker of the system's.
#pragma once

#include "compiler/driver/program.h"
#include "halation/compiler.hpp"

namespace halation::compiler {

// A call takes the first layout that suits it.
Code load(const Program& program, const std::vector<Layout>& layouts, const LoadOptions& options);

// It has the arrays and no kernels, so it serves halation_pipeline_shapes() alone.
Code load_outline(const Graph& graph);

}  // namespace halation::compiler
