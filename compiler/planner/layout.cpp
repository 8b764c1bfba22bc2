#include "compiler/planner/layout.h"

#include <algorithm>

namespace halation::compiler {
namespace {

bool is_argument(const Array& array) {
  return array.role == Array::Role::input || array.output;
}

// The axes with a read that is of this kind.
template <class Test>
std::set<int> axes_read(const Graph& graph, const Test& test) {
  std::set<int> found;
  for (const int array : graph.order()) {
    for (const Value node : nodes_under(graph.arrays[array])) {
      if (node->op != Op::read) continue;
      for (size_t position = 0; position < node->operands.size(); ++position) {
        if (test(node->operands[position])) found.insert(graph.arrays[node->id].axes[position]);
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
    if (array.axes.empty() || array.role == Array::Role::table) continue;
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

void assume_axes(Graph& graph, const Layout& layout) {
  const std::set<int> channels = channel_axes(graph);
  for (const auto& [axis, extent] : layout.extents) graph.axes[axis].fixed = extent;
  for (const int axis : channels) {
    graph.axes[axis].channel =
        graph.axes[axis].fixed > 0 || layout.channels != Layout::Channels::absent;
  }
}

void assume_arrays(Graph& graph, const Layout& layout) {
  for (Array& array : graph.arrays) {
    const bool follows = is_argument(array) && layout.channels != Layout::Channels::planar;
    if ((!follows && array.reduced.empty()) || array.axes.size() < 2) continue;
    const Axis& last = graph.axes[array.axes.back()];
    array.interleaved =
        last.channel && last.fixed > 0 && !graph.axes[array.axes[array.axes.size() - 2]].channel;
  }
}

Domain domain_of(const Graph& graph, const Array& array) {
  Domain domain;
  const bool folds = array.role == Array::Role::fold;
  std::vector<int> kept = array.axes;
  if (array.key != nullptr) {
    kept.pop_back();
  } else if (!kept.empty() && graph.axes[kept.back()].channel &&
             graph.axes[kept.back()].fixed > 0) {
    domain.channel = kept.back();
    kept.pop_back();
  }
  std::vector<int> tiled = folds ? array.reduced : kept;
  for (int* along : {&domain.x, &domain.y}) {
    const auto last = std::find_if(tiled.rbegin(), tiled.rend(),
                                   [&](int axis) { return !graph.axes[axis].channel; });
    if (last == tiled.rend()) break;
    *along = *last;
    std::erase(tiled, *along);
  }
  if (folds) domain.outer = std::move(kept);
  domain.kept = domain.outer.size();
  domain.outer.insert(domain.outer.end(), tiled.begin(), tiled.end());
  return domain;
}

}  // namespace halation::compiler
