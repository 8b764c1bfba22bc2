// The stencil: each output is a weighted sum, an extreme or a median of its neighbours.
//
// A call goes through these files. The example is a Gaussian of sigma 2 over RGB bytes.
//
//   layout       makes each image [z, y, x, channel], with its axes in the order of their strides
//   weights      gives the filter's name its 17 by 17 weights
//   window       drops zeros, and splits the rest into factors: here a column and a row
//   arithmetic   chooses the narrowest type that is exact, or within the bound: here f32
//   tap_sets     cuts the factors into launches: here one, down the columns and then the row
//   plan         chooses their kernels: here one that reads and writes u8
//   tiling       cuts each tile into an interior, read where it lies, and border strips
//   source       pads a strip's input into scratch, so that no filtering kernel knows of borders
//   tiles        runs them, on the threads or in the stream
//
// There are two other ways. whole_image runs a window of up to 5x5 in one CUDA launch, with the
// border compiled into the outer blocks alone, and likewise a volume's seven-point star on the CPU.
// cover minds alpha and skipped NaN: it filters weighted values and their weights, and divides.
//
// This file has the entry points, which check the arguments and pass as many times as they ask.
#include "halation/stencil.h"

#include <bit>

#include "contract/rounding.h"
#include "runtime/core/copy.h"
#include "runtime/core/error.h"
#include "runtime/core/options.h"
#include "runtime/platform/thread_cache.h"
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
                const Options& options) {
  if (options.border != HALATION_BORDER_INTERIOR) return {};
  const Point margin = layout.reordered(options.margin);
  if (std::ranges::min(margin) < 0) {
    refuse("the margin is ", list_text(options.margin, layout.axes()), "; it cannot be negative");
  }
  Halo frame = window.halo;
  for (const int axis : space_axes) {
    const int64_t least = std::min(margin[axis], shape[axis]);
    frame.before[axis] = std::max(frame.before[axis], least);
    frame.after[axis] = std::max(frame.after[axis], least);
  }
  return frame;
}

// A constant border is made of elements of the input's type.
double checked_fill(const Options& options, int type) {
  if (options.border < HALATION_BORDER_EDGE || options.border > HALATION_BORDER_INTERIOR) {
    refuse("options.border is ", options.border, ", which is no halation_border");
  }
  if (options.border == HALATION_BORDER_INTERIOR) return options.fill;
  if (options.border != HALATION_BORDER_CONSTANT) return 0;
  const double stored = contract::stored_value(contract::stored_bits(options.fill, type), type);
  if (!is_float(type) && stored != options.fill) {
    refuse("the fill is ", options.fill, "; a constant border needs a value of the input's type, ",
           halation_type_name(type));
  }
  return stored;
}

void check_input_type(int type, const char* name) {
  if (fits_in(type, HALATION_F64)) return;
  fail(HALATION_UNSUPPORTED, name, " is ", halation_type_name(type),
       "; a stencil reads floats, and integers of up to 32 bits");
}

ReadyPass prepare(Call& call, Problem& problem, const Images& images) {
  if (problem.cover) return cover_pass(call, problem, *problem.cover, images);
  const auto strides_of = [](const View& view) {
    return Point{view.strides[0], view.strides[1], view.strides[2], view.strides[3]};
  };
  const Plans fresh{call.launcher().on_cuda(),
                    {box_of(images.input).end, strides_of(images.input), box_of(images.output).end,
                     strides_of(images.output)}};
  if (problem.plans.on_cuda != fresh.on_cuda ||
      problem.plans.shapes_and_strides != fresh.shapes_and_strides) {
    problem.plans = fresh;
  }
  ReadyPass pass = whole_image_pass(call, problem, images);
  return pass ? pass : tiled_pass(call, problem, images);
}

// Steps write the output and a copy of it in turn, so that the last one writes the output. After
// the first, they have a problem for each of those two targets.
void run_steps(Call& call, const View& input, const View& output, const ImageLayout& layout,
               int64_t steps, Problem& first, std::span<Problem> later) {
  const std::array targets{output, steps > 1 ? call.scratch_like(output, output.type) : output};
  const ReadyPass start = prepare(call, first, layout.images(input, targets[(steps - 1) % 2]));
  std::array<ReadyPass, 2> passes;
  for (size_t target = 0; target < later.size(); ++target) {
    passes[target] =
        prepare(call, later[target], layout.images(targets[1 - target], targets[target]));
  }
  if (call.launcher().dry_run) return;
  start();
  for (int64_t left = steps - 2; left >= 0; --left) passes[left % 2]();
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
  const Halo frame = find_frame(request.shape, window, request.layout, options);
  std::optional<Cover> cover = cover_for(window, request.types, request.layout, options);
  return {
      std::move(window), request.types, options.border,  checked_fill(options, request.types.input),
      request.origin,    frame,         std::move(cover)};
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
  check_input_type(input.type, "input");
  if (options.steps > 1) check_input_type(output.type, "output, which the next step reads,");

  const ImageLayout layout(input, image_axes(input, options, window_axes), options.channels,
                           options.alpha != HALATION_ALPHA_NONE);
  const Point origin = find_origin(input, output, layout, options);
  Request request{weights(layout.axes()),    std::bit_cast<decltype(Request::option_bits)>(options),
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
  if (request.weights.values.size() <= tuning::stencil::max_kept_weights)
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

void with_filter(const Arguments& given, int32_t kind, double parameter) {
  stencil(given, 0, std::bind_front(filter_weights, kind, parameter));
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

halation_status halation_filter(const halation_view* input, int32_t kind, double parameter,
                                const halation_view* output,
                                const halation_stencil_options* options,
                                const halation_execution* execution) {
  return guarded([&] { with_filter({input, output, options, execution}, kind, parameter); });
}

halation_status halation_filter_workspace(const halation_view* input, int32_t kind,
                                          double parameter, const halation_view* output,
                                          const halation_stencil_options* options,
                                          const halation_execution* execution, size_t* bytes) {
  return guarded([&] {
    with_filter({input, output, options, execution, &required(bytes, "bytes")}, kind, parameter);
  });
}
