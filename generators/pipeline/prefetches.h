// A kernel that reads a row and then works on its tile buffers reads in bursts, which the
// hardware's prefetcher follows badly. So it asks for the rows to come while it writes its results.
#pragma once

#include "generators/pipeline/rows.h"

namespace halation::generators::pipeline {

// The same values, which are of that run of the results.
Halide::Tuple after_prefetches(const Rows& rows, Halide::Tuple values, const Halide::Expr& run,
                               const Halide::Expr& row, const Halide::Expr& plane);

// The same for the lines that it will write. `run` has the coordinates of the run's first element.
Halide::Tuple before_stores(const Rows& rows, Halide::Tuple values, const Halide::Func& output,
                            const std::vector<Halide::Expr>& run);

}  // namespace halation::generators::pipeline
