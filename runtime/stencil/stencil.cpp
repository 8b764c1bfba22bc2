// The stencil: each output is a weighted sum, an extreme or a rank of its neighbours.
//
// A call goes through these files. The example is a Gaussian of sigma 2 over RGB bytes.
//
//   filters       gives the filter's name its weights: here a line of 17 along each axis
//   layout        makes each image [z, y, x, channel], with its axes in the order of their strides
//   window        drops zeros, and splits the rest into factors: here a column and a row
//   arithmetic    chooses the narrowest type that is exact, or within the bound: here f32
//   plan          chooses the method by its cost, as stages: here one, which takes tap after tap
//   tiling        cuts each tile into an interior, read where it lies, and border strips
//   tiles         runs them, on the threads or in the stream
//   tile_filter   takes the one or two steps of the window on a part: an opening has two
//   chain         runs a step's stages, and has source pad what they cannot continue themselves
//
// The methods are tap_stages, small_stage, line_stages, smooth_stage, planes and patches. There are
// two other ways. star_pass runs a volume's seven-point star in one launch. cover minds alpha: it
// filters weighted values and their weights, and divides.
//
// This file has the entry points, which check the arguments. steps.cpp repeats a filter.
#include "halation/stencil.h"

#include <bit>

#include "contract/rounding.h"
#include "runtime/core/copy.h"
#include "runtime/core/error.h"
#include "runtime/core/options.h"
#include "runtime/platform/thread_cache.h"
#include "runtime/stencil/filters.h"
#include "runtime/stencil/pass.h"
#include "schedules/tuning/stencil.h"

namespace halation::detail::stencil {
namespace {

using Options = halation_stencil_options;

// The arguments that every entry point has.
struct Arguments {
  const halation_view *input, *output;
  const Options* options;
  const halation_execution* execution;
  size_t* workspace_query = nullptr;
};

int image_axes(const View& input, const Options& options, int window_axes) {
  if (options.axes < 0 || options.axes > 3) {
    refuse("options.axes is ", options.axes, "; give 1, 2 or 3, or 0 for the default");
  }
  if (options.along_count < 0 || options.along_count > 3) {
    refuse("options.along_count is ", options.along_count,
           "; give 1, 2 or 3, or 0 for the default");
  }
  if (options.along_count != 0 && options.axes != 0 && options.along_count != options.axes) {
    refuse("options.axes is ", options.axes, ", and options.along has ", options.along_count);
  }
  if (options.along_count != 0) return options.along_count;
  if (options.axes != 0) return static_cast<int>(options.axes);
  return window_axes != 0 ? window_axes : std::clamp(input.rank, 1, 2);
}

std::string list_text(const int64_t* values, int count) {
  return shape_text(halation_dense_view(nullptr, HALATION_U8, HALATION_CPU, count, values));
}

Point find_origin(const View& input, const View& output, const ImageLayout& layout,
                  const Options& options) {
  if (options.region == 0) {
    require_same_shape(output, "output", input, "input");
    return {};
  }
  if (options.steps != 1) refuse("options.steps is ", options.steps, "; a region takes one step");
  require_rank(output, input.rank, "output");
  for (int axis = 0; axis < input.rank; ++axis) {
    if (!layout.is_image_axis(axis) && output.shape[axis] != input.shape[axis]) {
      refuse("output has shape ", shape_text(output), " and input has ", shape_text(input),
             "; a region differs from its image only along the axes that are filtered");
    }
  }
  const Point origin = layout.reordered(options.origin);
  for (const int axis : space_axes) {
    if (origin[axis] < 0 ||
        origin[axis] > layout.shape_of(input)[axis] - layout.shape_of(output)[axis]) {
      refuse("a region of shape ", shape_text(output), " at ",
             list_text(options.origin, layout.axes()), " leaves the input, of shape ",
             shape_text(input));
    }
  }
  return origin;
}

Halo find_frame(const Point& shape, const Window& window, const ImageLayout& layout,
                const Border& border, const Options& options) {
  const Point margin = layout.reordered(options.margin);
  const Halo reach = window.reach();
  Halo frame;
  for (const int axis : space_axes) {
    if (border.modes[axis] != HALATION_BORDER_INTERIOR) continue;
    if (margin[axis] < 0) {
      refuse("the margin is ", list_text(options.margin, layout.axes()), "; it cannot be negative");
    }
    const int64_t least = std::min(margin[axis], shape[axis]);
    frame.before[axis] = std::max(reach.before[axis], least);
    frame.after[axis] = std::max(reach.after[axis], least);
  }
  return frame;
}

// A constant border is made of elements of the input's type.
Border checked_border(const Options& options, const ImageLayout& layout, int type) {
  if (options.border_count != 0 && options.border_count != layout.axes()) {
    refuse("there are ", options.border_count, " borders, and the image has ", layout.axes(),
           layout.axes() == 1 ? " axis" : " axes", "; give one for each");
  }
  Point modes{};
  for (int axis = 0; axis < layout.axes(); ++axis) {
    modes[axis] = options.border_count == 0 ? options.border : options.borders[axis];
    if (modes[axis] < HALATION_BORDER_EDGE || modes[axis] > HALATION_BORDER_INTERIOR) {
      refuse(options.border_count == 0 ? "options.border is " : "options.borders has ", modes[axis],
             ", which is no halation_border");
    }
  }
  Border border{layout.reordered(modes.data()), options.fill};
  if (std::ranges::count(modes, HALATION_BORDER_CONSTANT) == 0) return border;
  border.fill = contract::stored_value(contract::stored_bits(options.fill, type), type);
  if (!is_float(type) && border.fill != options.fill) {
    refuse("the fill is ", options.fill, "; a constant border needs a value of the input's type, ",
           halation_type_name(type));
  }
  return border;
}

// All that a problem is made from.
struct Request {
  Weights weights;
  std::array<uint64_t, sizeof(Options) / sizeof(uint64_t)> option_bits;
  Types types;
  ImageLayout layout;
  Point shape, origin;

  bool operator==(const Request&) const = default;
};

Problem make_problem(const Request& request) {
  const auto options = std::bit_cast<Options>(request.option_bits);
  Window window = make_window(request.weights, options, request.layout);
  if (!window.is_zero()) separate(window, separation_tolerance(window, request.types));
  const Border border = checked_border(options, request.layout, request.types.input);
  const Halo frame = find_frame(request.shape, window, request.layout, border, options);
  std::optional<Cover> cover = cover_for(window, request.types, request.layout, border, options);
  return {std::move(window), request.types, border, request.origin, frame, std::move(cover)};
}

// Small calls mostly come in runs that are alike, and planning would be half of each. So a thread
// keeps its last problem.
struct Recent {
  explicit Recent(const Request& asked) : request(asked), problem(make_problem(asked)) {}

  Request request;
  Problem problem;
};

// `window_axes` is how many axes the weights give the image, or 0 where they leave that open.
void stencil(const Arguments& given, int window_axes,
             const std::function<Weights(int axes)>& weights) {
  const View input = checked_input(given.input, "input");
  const View output = checked_output(given.output, "output");
  const auto options = read_options(given.options, halation_stencil_defaults(), "options");
  if (options.steps < 0) refuse("options.steps is ", options.steps, "; it cannot be negative");

  const int axes = image_axes(input, options, window_axes);
  Weights window = weights(axes);
  const ImageLayout layout(input, axes, options, window.size);
  const Point origin = find_origin(input, output, layout, options);
  Request request{std::move(window),         std::bit_cast<decltype(Request::option_bits)>(options),
                  {input.type, output.type}, layout,
                  layout.shape_of(input),    origin};
  std::unique_ptr<Recent> recent = ThreadCache<Recent>::take();
  if (!recent || recent->request != request) recent = std::make_unique<Recent>(request);
  request.types.input = output.type;
  Options of_later = options;
  of_later.opaque = options.output_opaque;
  request.option_bits = std::bit_cast<decltype(Request::option_bits)>(of_later);
  std::vector<Problem> later;
  if (options.steps > 1)
    later.assign(std::min<int64_t>(options.steps - 1, 2), make_problem(request));

  run_call(given.execution, {{"input", input}, {"output", output}}, given.workspace_query,
           [&](Call& call) {
             if (element_count(output) == 0) return;
             const View source = call.input(input);
             const View target = call.output(output);
             if (options.steps == 0) {
               copy(call.launcher(), source, target);
             } else {
               run_steps(call, source, target, layout, options.steps, recent->problem, later);
             }
           });
  if (std::max<size_t>(request.weights.values.size(), std::ranges::max(request.weights.size)) <=
      tuning::stencil::max_kept_weights)
    ThreadCache<Recent>::put(std::move(recent));
}

void with_weights(const Arguments& given, const halation_view* weights) {
  stencil(given, required(weights, "weights").rank == 3 ? 3 : 0,
          std::bind_front(read_weights, weights));
}

void with_lines(const Arguments& given, const halation_view* lines, int32_t count) {
  if (count < 1 || count > 3) refuse("there are ", count, " lines of weights; give 1, 2 or 3");
  stencil(given, count, [&](int axes) {
    if (axes != count) refuse("there are ", count, " lines of weights, and options.axes is ", axes);
    return read_lines(lines, axes);
  });
}

void with_filter(const Arguments& given, const halation_filter_spec* filter) {
  const auto spec =
      read_options(&required(filter, "filter"), halation_filter_spec_defaults(), "filter");
  stencil(given, axes_of(spec), [&](int axes) { return filter_weights(spec, axes); });
}

}  // namespace
}  // namespace halation::detail::stencil

using namespace halation::detail;
using namespace halation::detail::stencil;

halation_status halation_stencil(const halation_view* input, const halation_view* weights,
                                 const halation_view* output,
                                 const halation_stencil_options* options,
                                 const halation_execution* execution) {
  return guarded([&] { with_weights({input, output, options, execution}, weights); });
}

halation_status halation_stencil_workspace(const halation_view* input, const halation_view* weights,
                                           const halation_view* output,
                                           const halation_stencil_options* options,
                                           const halation_execution* execution, size_t* bytes) {
  return guarded([&] {
    with_weights({input, output, options, execution, &required(bytes, "bytes")}, weights);
  });
}

halation_status halation_separable(const halation_view* input, const halation_view* lines,
                                   int32_t line_count, const halation_view* output,
                                   const halation_stencil_options* options,
                                   const halation_execution* execution) {
  return guarded([&] { with_lines({input, output, options, execution}, lines, line_count); });
}

halation_status halation_separable_workspace(const halation_view* input, const halation_view* lines,
                                             int32_t line_count, const halation_view* output,
                                             const halation_stencil_options* options,
                                             const halation_execution* execution, size_t* bytes) {
  return guarded([&] {
    with_lines({input, output, options, execution, &required(bytes, "bytes")}, lines, line_count);
  });
}

halation_status halation_filter_by(const halation_view* input, const halation_filter_spec* filter,
                                   const halation_view* output,
                                   const halation_stencil_options* options,
                                   const halation_execution* execution) {
  return guarded([&] { with_filter({input, output, options, execution}, filter); });
}

halation_status halation_filter_by_workspace(const halation_view* input,
                                             const halation_filter_spec* filter,
                                             const halation_view* output,
                                             const halation_stencil_options* options,
                                             const halation_execution* execution, size_t* bytes) {
  return guarded(
      [&] { with_filter({input, output, options, execution, &required(bytes, "bytes")}, filter); });
}

halation_status halation_filter(const halation_view* input, int32_t kind, double parameter,
                                const halation_view* output,
                                const halation_stencil_options* options,
                                const halation_execution* execution) {
  const halation_filter_spec filter = spec_of(kind, parameter);
  return halation_filter_by(input, &filter, output, options, execution);
}

halation_status halation_filter_workspace(const halation_view* input, int32_t kind,
                                          double parameter, const halation_view* output,
                                          const halation_stencil_options* options,
                                          const halation_execution* execution, size_t* bytes) {
  const halation_filter_spec filter = spec_of(kind, parameter);
  return halation_filter_by_workspace(input, &filter, output, options, execution, bytes);
}
