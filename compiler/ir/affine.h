// Recognises the indices that move evenly with a kernel's x or y.
#pragma once

#include "compiler/planner/layout.h"

namespace halation::language {

// The index is (scale * v + an offset) // divisor, where v runs along `axis`.
struct Affine {
  int axis = none;
  Wide scale = 0;
  Range offset;
  Wide divisor = 1;
};

// A border that mirrors or repeats the edge counts as an offset to either side.
std::optional<Affine> affine(const Graph& graph, Value index, const Domain& domain);

// No tile is read further from an element's own place.
inline constexpr int farthest_offset = 32;

struct Reach {
  Range x, y;
};

Reach operator+(const Reach& first, const Reach& second);
Reach hull(const Reach& first, const Reach& second);

// The offsets of an index that stays near the element's own along this axis.
std::optional<Range> near_offsets(const Graph& graph, Value index, int axis, const Domain& domain);

// The same for a read whose array has x and y, and whose other indices depend on neither.
std::optional<Reach> near_reach(const Graph& graph, Value read, const Domain& domain);

}  // namespace halation::language
