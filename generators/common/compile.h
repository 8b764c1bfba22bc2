// The end of a pipeline's lowering. schedules/passes/compile.cpp defines it.
#pragma once

#include <Halide.h>

#include <filesystem>

namespace halation::generators {

// Adds the passes that the intrinsics need, and writes STEM.o, whose function has the stem's name.
// With `listings`, also the lowered statement and the assembly or PTX.
void compile_kernel(Halide::Pipeline pipeline, const std::vector<Halide::Argument>& arguments,
                    const Halide::Target& target, const std::filesystem::path& stem, bool listings);

}  // namespace halation::generators
