// The driver's end of compiler/ir/request.h.
#pragma once

#include "compiler/driver/kernels.h"
#include "compiler/driver/program.h"
#include "compiler/ir/request.h"

namespace halation::compiler {

// Leaves the texts in the folder, for every request that names it.
void write_sources(const Program& program, const std::filesystem::path& folder);

// With the texts, this decides a plan.
std::string variation_text(const Pass& pass, const Layout& layout);

// For those of the jobs that are of this plan.
std::vector<std::string> request_words(const Program& program, const Plan& plan,
                                       const std::vector<KernelJob>& jobs,
                                       const std::filesystem::path& folder, int processes,
                                       bool listings);

}  // namespace halation::compiler
