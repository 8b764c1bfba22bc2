#include "compiler/driver/layouts.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "compiler/ir/extents.h"
#include "compiler/planner/layout.h"
#include "contract/extent_formula.h"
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

double elements(const halation_view& view, int axes) {
  return std::accumulate(view.shape, view.shape + std::max(axes, 0), 1.0,
                         std::multiplies<double>());
}

bool is_image(const halation_view& view) {
  return elements(view, view.rank) >= tuning::pipeline::placement::many_elements;
}

// The extents of the short last axes of large arrays, and those of small weights beside them.
std::map<int, int64_t> short_axes(const Graph& graph, const std::vector<halation_view>& inputs) {
  namespace tuned = tuning::pipeline;
  const bool has_image = std::ranges::any_of(inputs, is_image);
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

// Adds the extents of short axes that the source works out, and only a stage's own loop runs along.
void add_short_loops(const Graph& graph, const std::vector<halation_view>& inputs,
                     const std::map<int, int64_t>& params, std::map<int, int64_t>& found) {
  std::map<int, int64_t> extents;
  for (size_t input = 0; const int id : graph.inputs()) {
    for (size_t position = 0; const int axis : graph.arrays[id].axes)
      extents[axis] = inputs[input].shape[position++];
    ++input;
  }
  for (int id = 0; id < std::ssize(graph.axes); ++id) {
    const Axis& axis = graph.axes[id];
    if (axis.derived == nullptr || extents.contains(id)) continue;
    const std::optional<int64_t> extent = extent_from(axis.derived, extents, params);
    if (!extent) continue;
    extents[id] = *extent;
    const auto has_it = [&](const Array& array) {
      return std::ranges::count(array.axes, id) > 0 && (array.output || !array.is<Map>());
    };
    if (axis.first == nullptr &&
        Range{1, max_argument_channels}.contains({extents[id], extents[id]}) &&
        std::ranges::none_of(graph.arrays, has_it)) {
      found[id] = extents[id];
    }
  }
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

// Nothing for a value that a call would refuse.
std::optional<int64_t> term_of(const Param& param, const void* given) {
  uint64_t bits = 0;
  std::memcpy(&bits, given, contract::type_size(param.type));
  if (!is_integer(param.type)) {
    const double value = param.type == HALATION_F32
                             ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                             : std::bit_cast<double>(bits);
    const bool is_allowed =
        param.least == nullptr || (value >= param.least->real && value <= param.most->real);
    return is_allowed ? std::optional(contract::float_term(value)) : std::nullopt;
  }
  const Range held = range_of(param.type);
  const Wide value = bits > held.high ? bits - held.size() : bits;
  const Range allowed =
      param.least != nullptr ? Range{param.least->range.low, param.most->range.low} : held;
  if (!intersection(allowed, range_of(HALATION_I64)).contains({value, value})) return std::nullopt;
  return static_cast<int64_t>(value);
}

// Of the params that size anything.
std::map<int, int64_t> sizing_values(const Graph& graph, const void* const* params) {
  std::map<int, int64_t> values;
  for (const int id : graph.sizing_params(false)) {
    if (params == nullptr || params[id] == nullptr) continue;
    if (const std::optional<int64_t> term = term_of(graph.params[id], params[id]))
      values[id] = *term;
  }
  return values;
}

}  // namespace

WindowSizes windows_of(const Graph& graph, const void* const* params) {
  return window_sizes(graph, sizing_values(graph, params));
}

CallSizes sizes_of(const Graph& graph, const std::vector<halation_view>& inputs,
                   const void* const* params) {
  const std::map<int, int64_t> values = sizing_values(graph, params);
  CallSizes sizes{short_extents(graph, inputs), short_axes(graph, inputs),
                  sorted_axes(graph, inputs), window_sizes(graph, values)};
  if (std::ranges::any_of(inputs, is_image))
    add_short_loops(graph, inputs, values, sizes.short_axes);
  return sizes;
}

std::vector<Layout> layouts_for(const Graph& graph, const CallSizes& sizes,
                                halation_device device) {
  Layout general = dense_layout(graph, sizes.channels);
  general.on_cuda = device == HALATION_CUDA;
  general.extents.insert(sizes.sorted_axes.begin(), sizes.sorted_axes.end());
  sizes.windows.add_to(general);
  const std::optional<Layout> special = short_axes_layout(graph, general, sizes.short_axes);
  return special ? std::vector{*special, general} : std::vector{general};
}

}  // namespace halation::compiler
