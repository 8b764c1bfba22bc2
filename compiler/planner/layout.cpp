#include "compiler/planner/layout.h"

#include <algorithm>

#include "compiler/planner/steps.h"

namespace halation::compiler {
namespace {

bool is_argument(const Array& array) {
  return array.is<Input>() || array.output;
}

// The axes with a read that is of this kind.
template <class Test>
std::set<int> axes_read(const Graph& graph, const Test& test) {
  std::set<int> found;
  for (const int array : graph.order()) {
    for (const Value node : nodes_under(graph.arrays[array])) {
      if (node->op != Op::read) continue;
      for (size_t position = 0; position < node->operands.size(); ++position) {
        if (test(node->operands[position]))
          found.insert(graph.arrays[node->array()].axes[position]);
      }
    }
  }
  return found;
}

}  // namespace

std::set<int> channel_axes(const Graph& graph) {
  const std::set<int> shifted = axes_read(graph, [&](Value index) {
    return index->op == Op::border && std::ranges::any_of(index->variables, [&](int variable) {
             return graph.variables[variable].axis != none;
           });
  });
  std::set<int> channels;
  for (const Array& array : graph.arrays) {
    if (array.axes.empty() || array.is<Table>()) continue;
    const int last = array.axes.back();
    const Axis& axis = graph.axes[last];
    const bool may_be_short =
        array.axes.size() >= 3 && axis.derived == nullptr && !shifted.contains(last);
    if (axis.fixed > 0 ? axis.fixed <= max_channels : may_be_short) channels.insert(last);
  }
  return channels;
}

std::vector<Layout> library_layouts(const Graph& graph) {
  using enum Layout::Channels;
  const std::set<int> channels = channel_axes(graph);
  std::set<int> open;
  bool has_channels = false;
  for (const Array& array : graph.arrays) {
    if (!is_argument(array) || array.axes.size() < 2 || !channels.contains(array.axes.back()))
      continue;
    has_channels = true;
    if (graph.axes[array.axes.back()].fixed == 0) open.insert(array.axes.back());
  }
  if (!has_channels) return {Layout{}};
  if (open.empty()) return {{interleaved}, {planar}};

  std::vector<Layout> layouts;
  for (const int64_t extent : {3, 4}) {
    Layout& layout = layouts.emplace_back();
    for (const int axis : open) layout.extents[axis] = extent;
  }
  layouts.push_back({planar});
  const std::set<int> picked = axes_read(graph, [](Value index) { return index->is_constant(); });
  if (!std::ranges::includes(picked, open)) layouts.push_back({absent});
  return layouts;
}

Layout dense_layout(const Graph& graph, const std::vector<int64_t>& extents) {
  Layout layout;
  bool has_long = false;
  for (const int axis : channel_axes(graph)) {
    if (graph.axes[axis].fixed > 0) continue;
    if (extents[axis] >= 1 && extents[axis] <= max_channels) {
      layout.extents[axis] = extents[axis];
    } else {
      has_long |= std::ranges::any_of(graph.arrays, [&](const Array& array) {
        return is_argument(array) && array.axes.size() >= 3 && array.axes.back() == axis;
      });
    }
  }
  if (has_long) layout.channels = Layout::Channels::absent;
  return layout;
}

PlannedGraph assume_axes(const Graph& source, const Layout& layout) {
  PlannedGraph graph{source};
  for (const auto& [axis, extent] : layout.extents) graph.axes[axis].fixed = extent;
  for (const int axis : channel_axes(source)) {
    if (graph.axes[axis].fixed > 0 || layout.channels != Layout::Channels::absent)
      graph.channels.insert(axis);
  }
  return graph;
}

void assume_arrays(PlannedGraph& graph, const Layout& layout) {
  for (int id = 0; id < std::ssize(graph.arrays); ++id) {
    const Array& array = graph.arrays[id];
    const bool follows = is_argument(array) && layout.channels != Layout::Channels::planar;
    if ((!follows && traits_of(array).reduced.empty()) || array.axes.size() < 2) continue;
    const int last = array.axes.back();
    if (graph.is_channel(last) && graph.axes[last].fixed > 0 &&
        !graph.is_channel(array.axes[array.axes.size() - 2]))
      graph.interleaved.insert(id);
  }
}

Domain domain_of(const PlannedGraph& graph, const Array& array) {
  Domain domain;
  const StepTraits traits = traits_of(array);
  std::vector<int> kept = traits.kept;
  if (traits.takes_channels && !kept.empty() && graph.is_channel(kept.back()) &&
      graph.axes[kept.back()].fixed > 0) {
    domain.channel = kept.back();
    kept.pop_back();
  }
  std::vector<int> tiled = traits.has_partials ? traits.reduced : kept;
  for (int* along : {&domain.x, &domain.y}) {
    const auto last = std::find_if(tiled.rbegin(), tiled.rend(),
                                   [&](int axis) { return !graph.is_channel(axis); });
    if (last == tiled.rend()) break;
    *along = *last;
    std::erase(tiled, *along);
  }
  if (traits.has_partials) domain.outer = std::move(kept);
  domain.kept = domain.outer.size();
  domain.outer.insert(domain.outer.end(), tiled.begin(), tiled.end());
  return domain;
}

}  // namespace halation::compiler
