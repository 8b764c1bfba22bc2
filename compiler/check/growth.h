// How an integer's range grows with the extents of axes.
//
// Ranges alone take every axis to be as long as the limit. But the axes of one input multiply to no
// more than its elements, so running sums along y of those along x stay far inside 64 bits.
#pragma once

#include "compiler/ir/graph.h"

namespace halation::compiler {

Growth growth_of(const Graph& graph, Value integer);

// That of its sums over these variables.
Growth summed(const Graph& graph, Value term, const std::vector<int>& bound);

// Throws Overflow unless i64 holds it.
Range range_of_sums(const Graph& graph, Value term, const std::vector<int>& bound);

// The reduction, with the narrowest range that is known to hold. Throws Overflow.
Value sum_with_range(Graph& graph, const std::vector<int>& bound, Value term);

// Whether f32 holds each value that it may have. For this alone, a pixel is taken to have at most
// 65,536 channels, so that a mean of bytes over them needs no f64.
bool fits_f32(const Graph& graph, Value integer);

}  // namespace halation::compiler
