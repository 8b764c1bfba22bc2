// Compiled pipelines on disk, loaded into this process.
#pragma once

#include "compiler/driver/kernels.h"
#include "compiler/driver/program.h"
#include "halation/compiler.hpp"

namespace halation::compiler {

// Compiles what the folder lacks, or without one keeps nothing. The result stays loaded.
const halation_pipeline* load(const Program& program, const Layout& layout, Isa isa,
                              const std::optional<std::filesystem::path>& folder,
                              const Limits& limits);

}  // namespace halation::compiler
