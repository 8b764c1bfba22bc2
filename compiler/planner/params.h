// A plan for given values of the params that size windows.
#pragma once

#include "compiler/ir/layout.h"

namespace halation::compiler {

// Those windows become ranges with constant ends, which every rewrite knows.
void assume_params(PlannedGraph& graph, const Layout& layout);

// The integer params, and by axis the ends that are rounded from floats.
struct WindowSizes {
  std::map<int, int64_t> params, ends;

  void add_to(Layout& layout) const;
  auto operator<=>(const WindowSizes&) const = default;
};

// Of the params whose values are known, as contract/extent_formula.h takes them.
WindowSizes window_sizes(const Graph& graph, const std::map<int, int64_t>& params);

// Those that calls are likeliest to give, from the likeliest: the defaults', and where there is one
// integer param, those of its smallest values.
std::vector<WindowSizes> likely_window_sizes(const Graph& graph);

}  // namespace halation::compiler
