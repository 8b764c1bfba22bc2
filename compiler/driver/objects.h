// From plans to object files.
#pragma once

#include <functional>

#include "compiler/driver/kernels.h"
#include "compiler/driver/processes.h"
#include "compiler/driver/program.h"

namespace halation::compiler {

// Returns the kernels' objects, and that of the plans, which defines
// halation_pipeline_NAME_program.
std::vector<std::string> compile_objects(const Program& program, const std::string& name,
                                         const std::vector<Layout>& layouts,
                                         const std::vector<Isa>& isas, const WorkFolder& folder,
                                         bool listings, const Limits& limits);

// What Halide prints is about our Funcs, and tells a user nothing. This puts it in a log.
void explaining_failure(const Program& program, const std::function<void()>& work);

}  // namespace halation::compiler
