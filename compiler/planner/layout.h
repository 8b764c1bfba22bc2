// What a plan assumes of the caller's arrays, and the axes that a kernel's loops run along.
#pragma once

#include "compiler/ir/layout.h"

namespace halation::compiler {

// The last axes that are short, or that may be so and are never read at an offset.
std::set<int> channel_axes(const Graph& graph);

// The short axes that no input or output has, such as the disparities that a stereo match tries.
std::set<int> candidate_axes(const PlannedGraph& graph);

// Those that a library is compiled for. The first that suits a call's views runs it.
std::vector<Layout> library_layouts(const Graph& graph);

// The one for dense arrays with these extents, which are by axis.
Layout dense_layout(const Graph& graph, const std::vector<int64_t>& extents);

// The same where these axes are so short, if knowing that is worth a plan.
std::optional<Layout> short_axes_layout(const Graph& graph, Layout layout,
                                        const std::map<int, int64_t>& extents);

// A copy, with the layout's extents and channels.
PlannedGraph assume_axes(const Graph& source, const Layout& layout);
// Once it has all its arrays. Stored maps are planar, and the results of other steps are dense.
void assume_arrays(PlannedGraph& graph, const Layout& layout);

// Whether it is as small as a histogram, or the top of a pyramid. Such an array keeps few CUDA
// threads busy, so each takes one element, and a launch costs more than their work.
bool is_table(const PlannedGraph& graph, const Array& array);

Domain domain_of(const PlannedGraph& graph, const Array& array);

}  // namespace halation::compiler
