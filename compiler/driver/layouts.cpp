#include "compiler/driver/layouts.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "compiler/planner/layout.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

// By axis. All that are too long for channels count as one extent, since they have one plan.
std::vector<int64_t> short_extents(const Graph& graph, const std::vector<halation_view>& inputs) {
  const std::vector<int> ids = graph.inputs();
  if (inputs.size() != ids.size()) {
    throw std::invalid_argument(
        text_of("the pipeline has ", ids.size(), " inputs, and was given ", inputs.size()));
  }
  std::vector<int64_t> extents(graph.axes.size());
  for (size_t input = 0; input < ids.size(); ++input) {
    const Array& array = graph.arrays[ids[input]];
    if (inputs[input].rank != std::ssize(array.axes)) {
      throw std::invalid_argument(text_of(array.name, " has ", array.axes.size(),
                                          " axes, and its view has ", inputs[input].rank));
    }
    for (size_t position = 0; const int axis : array.axes)
      extents[axis] = std::min(inputs[input].shape[position++], max_channels + 1);
  }
  return extents;
}

// The extents of the short last axes of large arrays, and those of small weights beside them.
std::map<int, int64_t> short_axes(const Graph& graph, const std::vector<halation_view>& inputs) {
  namespace tuned = tuning::pipeline;
  const auto elements = [](const halation_view& view, int axes) {
    return std::accumulate(view.shape, view.shape + std::max(axes, 0), 1.0,
                           std::multiplies<double>());
  };
  const bool has_image = std::ranges::any_of(inputs, [&](const halation_view& view) {
    return elements(view, view.rank) >= tuned::placement::many_elements;
  });
  std::map<int, int64_t> found;
  for (size_t input = 0; input < inputs.size(); ++input) {
    const halation_view& view = inputs[input];
    const bool is_weights = has_image && elements(view, view.rank) <= tuned::placement::few_weights;
    for (int position = 0; position < view.rank; ++position) {
      const int64_t extent = view.shape[position];
      const bool is_row =
          position == view.rank - 1 && elements(view, position) >= tuned::placement::many_rows;
      if ((is_weights || is_row) && extent >= 1 && extent <= tuned::cuda::max_short_row)
        found[graph.arrays[graph.inputs()[input]].axes[position]] = extent;
    }
  }
  return found;
}

// Of the axes that are ranked, and short enough to be sorted.
std::map<int, int64_t> sorted_axes(const Graph& graph, const std::vector<halation_view>& inputs) {
  std::map<int, int64_t> found;
  for (size_t input = 0; input < inputs.size() && !graph.ranked_axes.empty(); ++input) {
    const Array& array = graph.arrays[graph.inputs().at(input)];
    for (size_t position = 0; const int axis : array.axes) {
      const int64_t extent = inputs[input].shape[position++];
      if (graph.ranked_axes.contains(axis) && graph.axes[axis].is_given() &&
          Range{1, limits::sorted_window}.contains({extent, extent})) {
        found[axis] = extent;
      }
    }
  }
  // Several that are ranked together may be too many.
  const auto times = [](double all, const auto& axis) {
    return all * static_cast<double>(axis.second);
  };
  if (std::accumulate(found.begin(), found.end(), 1.0, times) > limits::sorted_window)
    found.clear();
  return found;
}

}  // namespace

std::map<int, int64_t> window_sizes(const Graph& graph, const void* const* params) {
  std::map<int, int64_t> values;
  if (params == nullptr) return values;
  for (const int id : graph.sizing_params(true)) {
    const Param& param = graph.params[id];
    if (params[id] == nullptr) return {};
    uint64_t bits = 0;
    std::memcpy(&bits, params[id], contract::type_size(param.type));
    const Range held = range_of(param.type);
    const Wide value = bits > held.high ? bits - held.size() : bits;
    const Range allowed =
        param.least != nullptr ? Range{param.least->range.low, param.most->range.low} : held;
    if (!intersection(allowed, range_of(HALATION_I64)).contains({value, value})) return {};
    values[id] = static_cast<int64_t>(value);
  }
  return values;
}

CallSizes sizes_of(const Graph& graph, const std::vector<halation_view>& inputs,
                   const void* const* params) {
  return {short_extents(graph, inputs), short_axes(graph, inputs), sorted_axes(graph, inputs),
          window_sizes(graph, params)};
}

std::vector<Layout> layouts_for(const Graph& graph, const CallSizes& sizes,
                                halation_device device) {
  Layout general = dense_layout(graph, sizes.channels);
  general.on_cuda = device == HALATION_CUDA;
  general.extents.insert(sizes.sorted_axes.begin(), sizes.sorted_axes.end());
  general.params = sizes.windows;
  const std::optional<Layout> special = short_axes_layout(graph, general, sizes.short_axes);
  return special ? std::vector{*special, general} : std::vector{general};
}

}  // namespace halation::compiler
