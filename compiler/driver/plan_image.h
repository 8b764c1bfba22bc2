// A compiled pipeline's plans, as the data that contract/program.h describes.
#pragma once

#include "compiler/driver/image.h"
#include "compiler/driver/kernels.h"

namespace halation::compiler {

// It imports each job's entry point.
Image plan_image(const Graph& source, const std::vector<Plan>& plans,
                 const std::vector<KernelJob>& jobs);

}  // namespace halation::compiler
