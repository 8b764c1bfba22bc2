#include "compiler/planner/layout.h"

#include <algorithm>

#include "compiler/ir/extents.h"
#include "compiler/ir/gathers.h"
#include "compiler/ir/linear.h"
#include "compiler/ir/rewrite.h"
#include "compiler/planner/steps.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

bool is_argument(const Array& array) {
  return array.is<Input>() || array.output || array.is_state;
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

// Channels may be picked or put in another order, as by a[y, x, 2 - c], but no window moves along
// them.
std::set<int> shifted_axes(const Graph& graph) {
  return axes_read(graph, [&](Value index) {
    if (index->op != Op::border) return false;
    const Value place = index->operands[0];
    const bool has_size = std::ranges::any_of(nodes_under({place}), [](Value node) {
      return node->op == Op::extent || node->op == Op::param ||
             (node->is_constant() && magnitudes(node->range).high > max_channels);
    });
    return std::ranges::any_of(index->variables, [&](int variable) {
      const int axis = graph.variables[variable].axis;
      if (axis == none) return false;
      if (axis == index->axis()) return has_size || slope_along(graph, place, axis) > 0;
      return has_size ||
             !Range{1, max_channels}.contains({graph.axes[axis].fixed, graph.axes[axis].fixed});
    });
  });
}

std::set<int> reduced_axes(const Graph& graph) {
  std::set<int> found;
  for (const int array : graph.order()) {
    for (const Value node : nodes_under(graph.arrays[array])) {
      for (const int variable : node->bound()) found.insert(graph.variables[variable].axis);
    }
  }
  return found;
}

// Whether its last axis is that of the columns, as in [c, y, x] beside an array of [y, x, c].
bool has_channels_first(const Graph& graph, const Array& array) {
  return std::ranges::any_of(graph.arrays, [&](const Array& other) {
    const auto place =
        other.axes.size() < 3 ? array.axes.end() : std::ranges::find(array.axes, other.axes.back());
    return array.axes.end() - place >= 3 && other.axes.rbegin()[1] == array.axes.back();
  });
}

// The stages whose pixels are each loaded for itself, and so are best in one piece. Wider
// elements fill a load from each plane.
std::set<int> gathered_stages(const PlannedGraph& graph) {
  std::set<int> found;
  for (const int array : graph.order()) {
    if (!graph.arrays[array].is<Map>()) continue;
    const Domain domain = domain_of(graph, graph.arrays[array]);
    for (const Value node : nodes_under(graph.arrays[array])) {
      const int dense = node->op == Op::read ? graph.dense_position(node->array()) : none;
      if (dense != none && graph.arrays[node->array()].is<Map>() && domain.channel != none &&
          graph.arrays[node->array()].axes.back() == domain.channel &&
          contract::type_size(graph.arrays[node->array()].type) <= 2 &&
          is_gathered(graph, node->operands[dense], domain)) {
        found.insert(node->array());
      }
    }
  }
  return found;
}

// The extent of an axis for a large image. It is that image's side unless it is known to be less.
int64_t largest_likely(const Graph& graph, int axis) {
  constexpr int64_t side = tuning::pipeline::cuda::large_side;
  const Value formula = graph.axes[axis].derived;
  if (formula == nullptr) return graph.axes[axis].fixed > 0 ? graph.axes[axis].fixed : side;
  std::map<int, int64_t> extents;
  for (const Value node : nodes_under({formula})) {
    if (node->op == Op::extent) extents[node->axis()] = 0;
  }
  // The difference of two may be anything.
  if (extents.size() != 1) return static_cast<int64_t>(std::min<Wide>(formula->range.high, side));
  extents.begin()->second = largest_likely(graph, extents.begin()->first);
  const int64_t likely = extent_from(formula, extents, {}).value_or(side);
  return static_cast<int64_t>(std::min<Wide>(formula->range.high, likely));
}

}  // namespace

std::set<int> channel_axes(const Graph& graph) {
  const std::set<int> shifted = shifted_axes(graph);
  const std::set<int> reduced = reduced_axes(graph);
  std::set<int> channels;
  for (const Array& array : graph.arrays) {
    if (array.axes.empty() || array.is<Table>()) continue;
    const int last = array.axes.back();
    const Axis& axis = graph.axes[last];
    const bool may_be_short = array.axes.size() >= 3 && axis.is_given() &&
                              !shifted.contains(last) && !has_channels_first(graph, array);
    if (axis.fixed > 0 ? axis.fixed <= max_channels : may_be_short) channels.insert(last);
    const auto is_open = [&](int other) { return graph.axes[other].fixed == 0; };
    if (!is_argument(array) || std::ranges::none_of(array.axes, is_open)) continue;
    if (!is_open(last) && axis.fixed <= max_argument_channels && !shifted.contains(last))
      channels.insert(last);
    // An output's planes are computed together where each needs all, as a lattice's directions do.
    const int first = array.axes.front();
    if (!array.is<Input>() && reduced.contains(first) && !is_open(first) &&
        graph.axes[first].fixed <= max_planes) {
      channels.insert(first);
    }
  }
  return channels;
}

std::set<int> candidate_axes(const PlannedGraph& graph) {
  std::set<int> found;
  for (int axis = 0; axis < std::ssize(graph.axes); ++axis) {
    if (!graph.is_open(axis) && !graph.is_channel(axis)) found.insert(axis);
  }
  for (const Array& array : graph.arrays) {
    if (!is_argument(array)) continue;
    for (const int axis : array.axes) found.erase(axis);
  }
  return found;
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

std::optional<Layout> short_axes_layout(const Graph& graph, Layout layout,
                                        const std::map<int, int64_t>& extents) {
  const std::set<int> shifted = shifted_axes(graph);
  const std::set<int> reduced = reduced_axes(graph);
  const size_t before = layout.extents.size();
  for (const auto& [axis, extent] : extents) {
    const auto ends_rows = [&, own = axis](const Array& array) {
      return array.is<Input>() && array.axes.size() > 1 && array.axes.back() == own;
    };
    const auto is_of_weights = [&, own = axis](const Array& array) {
      return array.is<Input>() && std::ranges::count(array.axes, own) > 0 &&
             std::ranges::all_of(array.axes, [&](int other) { return extents.contains(other); });
    };
    const bool pays =
        extent <= max_argument_channels
            ? reduced.contains(axis) || std::ranges::any_of(graph.arrays, ends_rows)
            : reduced.contains(axis) &&
                  (layout.on_cuda || std::ranges::any_of(graph.arrays, is_of_weights));
    if (pays && graph.axes[axis].fixed == 0 && !shifted.contains(axis)) {
      layout.extents.emplace(axis, extent);
    }
  }
  return layout.extents.size() > before ? std::optional(layout) : std::nullopt;
}

PlannedGraph assume_axes(const Graph& source, const Layout& layout) {
  PlannedGraph graph{source};
  graph.on_cuda = layout.on_cuda;
  for (const auto& [axis, extent] : layout.extents) graph.axes[axis].fixed = extent;
  if (!layout.extents.empty()) {
    rewrite_nodes(graph, [&](const Array& /*parent*/, Value node) {
      return node->op == Op::extent ? graph.make(*node) : nullptr;
    });
  }
  for (const int axis : channel_axes(graph)) {
    if (graph.axes[axis].fixed > 0 || layout.channels != Layout::Channels::absent)
      graph.channels.insert(axis);
  }
  graph.slid = axes_read(graph, [&](Value index) {
    return index->op == Op::border && moves_along(graph, index, index->axis());
  });
  return graph;
}

void assume_arrays(PlannedGraph& graph, const Layout& layout) {
  const std::set<int> gathered = gathered_stages(graph);
  for (int id = 0; id < std::ssize(graph.arrays); ++id) {
    const Array& own = graph.arrays[id];
    const bool is_alias = own.is<Past>() && own.as<Past>().of != none;
    const Array& array = is_alias ? graph.arrays[own.as<Past>().of] : own;
    const bool follows = (is_argument(array) || gathered.contains(id)) &&
                         layout.channels != Layout::Channels::planar;
    if ((!follows && !traits_of(array).is_dense) || array.axes.size() < 2) continue;
    const int last = array.axes.back();
    if (graph.is_channel(last) && graph.axes[last].fixed > 0 &&
        !graph.is_channel(array.axes[array.axes.size() - 2]))
      graph.interleaved.insert(id);
  }
}

bool is_table(const PlannedGraph& graph, const Array& array) {
  namespace tuned = tuning::pipeline::cuda;
  double fixed = 1;
  for (const int axis : array.axes) {
    if (graph.axes[axis].fixed > 0) {
      fixed *= static_cast<double>(graph.axes[axis].fixed);
    } else if (largest_likely(graph, axis) > tuned::max_table_side) {
      return false;
    }
  }
  return fixed <= tuned::max_table_elements && !array.is_state &&
         (array.is<Map>() || array.is<Scan>());
}

Domain domain_of(const PlannedGraph& graph, const Array& array) {
  Domain domain;
  const StepTraits traits = traits_of(array);
  std::vector<int> kept = traits.kept;
  std::erase(kept, traits.stepped);
  if (array.is_by_lines()) return {.outer = kept};
  if (traits.takes_channels && !kept.empty() && graph.is_channel(kept.back()) &&
      graph.axes[kept.back()].fixed > 0) {
    domain.channel = kept.back();
    kept.pop_back();
  }
  const auto planes = std::ranges::find_if(
      kept, [&](int axis) { return graph.is_channel(axis) && graph.axes[axis].fixed > 0; });
  if (array.is<Map>() && domain.channel == none && planes != kept.end()) {
    domain.channel = *planes;
    kept.erase(planes);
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
  if (traits.stepped != none) domain.outer.push_back(traits.stepped);
  domain.outer.insert(domain.outer.end(), tiled.begin(), tiled.end());
  return domain;
}

}  // namespace halation::compiler
