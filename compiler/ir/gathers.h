// Reads that land anywhere, but beside each other, as the corners of a warp's pixel do:
//
//   a[top[v, u] + j, left[v, u] + i, c]      for constant j, i and c
//
// A CPU tests one vector of places against the borders, and loads each row of a window at once. A
// CUDA thread tests its own, and loads the window at constant offsets from one address.
#pragma once

#include "compiler/ir/affine.h"

namespace halation::compiler {

// Whether the index moves along x, and not evenly.
bool is_gathered(const Graph& graph, Value index, const Domain& domain);

// A read of an input whose row changes along x too, as a warp's does.
bool crosses_rows(const PlannedGraph& graph, const Domain& domain, Value node);

struct Window {
  int array;
  // By position: what its reads share, and the constants that they add. An index that does not
  // move along x is the one term, with its border.
  std::vector<Linear> corner;
  std::vector<Range> offsets;
  std::map<Value, std::vector<int>> reads;  // with the constants of each
};

// Those with several reads, outside any loop.
std::vector<Window> windows_in(const PlannedGraph& graph, const Domain& domain,
                               const std::vector<Value>& formulas);

}  // namespace halation::compiler
