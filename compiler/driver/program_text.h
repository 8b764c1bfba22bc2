// A compiled pipeline's plans, as the C data that contract/program.h describes.
#pragma once

#include "compiler/driver/kernels.h"

namespace halation::compiler {

// It defines halation_pipeline_NAME_program.
std::string program_text(const std::string& name, const Graph& source,
                         const std::vector<Plan>& plans, const std::vector<KernelJob>& jobs);

}  // namespace halation::compiler
