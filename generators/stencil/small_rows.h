// A small window on the CPU: vectors of a few rows, and one by one the columns whose windows leave
// the input. The border is any but the constant one.
#pragma once

#include "generators/stencil/small_window.h"

namespace halation::generators::stencil {

struct SmallRows : ImageVars {
  Halide::Func output{"filtered"};
  Halide::RDom vectors;  // of its first update: a lane, a vector and a band of rows
};

// `plain` is a range of the output's columns whose windows lie in the input, and is empty or at
// least `columns` wide. The output has at least so many rows.
SmallRows small_rows(const Halide::ImageParam& input, const SmallWindow& window,
                     const Elements& elements, const Placement& placement,
                     const Halide::Range& plain, int columns, int rows);

}  // namespace halation::generators::stencil
