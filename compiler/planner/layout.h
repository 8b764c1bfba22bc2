// What a plan assumes of the caller's arrays, and the axes that a kernel's loops run along.
#pragma once

#include "compiler/ir/graph.h"

namespace halation::compiler {

inline constexpr int64_t max_channels = 4;

struct Layout {
  enum class Channels { interleaved, planar, absent };

  Channels channels = Channels::interleaved;
  std::map<int, int64_t> extents = {};  // of axes that the source leaves open
};

// The last axes that are short, or that may be so and are never read at an offset.
std::set<int> channel_axes(const Graph& graph);

// Those that a library is compiled for. The first that suits a call's views runs it.
std::vector<Layout> library_layouts(const Graph& graph);

// The one for dense arrays with these extents, which are by axis.
Layout dense_layout(const Graph& graph, const std::vector<int64_t>& extents);

// Sets the axes' `fixed` and `channel`.
void assume_axes(Graph& graph, const Layout& layout);
// Sets `interleaved`. Stored stages are planar, and folds and scans are dense.
void assume_arrays(Graph& graph, const Layout& layout);

// Vectors and threads lie along x, tiles along x and y, and a channel's values are written out.
struct Domain {
  int x = none, y = none, channel = none;
  std::vector<int> outer;
  size_t kept = 0;  // how many of the outer axes, which come first, a fold's result has
};

Domain domain_of(const Graph& graph, const Array& array);

}  // namespace halation::compiler
