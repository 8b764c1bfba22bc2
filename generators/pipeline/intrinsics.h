// What only pipelines need beyond Halide's public API. schedules/passes/pipeline/ defines it, so
// that editing it rebuilds no built-in kernel.
#pragma once

#include <Halide.h>

#include "contract/types.h"

namespace halation::generators::pipeline {

// The float function that C's library has by this name, over its whole range. Of f32 on the CPU, it
// takes whole vectors.
Halide::Expr function_of(std::string_view name, const std::vector<Halide::Expr>& arguments);
// The i32 that a border which mirrors or wraps reads for this one, which is within 2^30 of 0.
Halide::Expr border_index(const Halide::Expr& index, const Halide::Expr& extent,
                          halation_border mode);
// Those two need this, which writes them out once nothing will take them apart.
void expand_functions(Halide::Pipeline pipeline, const Halide::Target& target);

// As opaque_between(), for an index that is looked up. Halide's time would double with each look-up
// inside another.
Halide::Expr looked_up_between(const Halide::Expr& value, int low, int high);

// For branch(): whether the index lies on an axis of that extent in every lane of its vector, along
// which it rises or falls. The pipeline then needs schedules/passes/pipeline/whole_vectors.h.
Halide::Expr all_lanes_inside(const Halide::Expr& index, const Halide::Expr& extent);

}  // namespace halation::generators::pipeline
