// Compiled pipelines on disk, loaded into this process.
#pragma once

#include "compiler/driver/build.h"
#include "halation/pipeline.h"

namespace halation::compiler {

// $HALATION_CACHE, or halation/ in the user's cache folder.
std::filesystem::path cache_folder();

// Compiles what the folder lacks. The result stays loaded.
const halation_pipeline* load(const Program& program, const Layout& layout, Isa isa,
                              const std::filesystem::path& folder = cache_folder(),
                              Clock::time_point deadline = Clock::time_point::max());

}  // namespace halation::compiler
