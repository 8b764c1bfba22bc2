// The stencil's entry points: check the arguments, and bring them to the form of problem.h.
#include "halation/stencil.h"

#include <cstdlib>

#include "runtime/core/copy.h"
#include "runtime/core/error.h"
#include "runtime/core/options.h"
#include "runtime/stencil/problem.h"

namespace halation::detail {
namespace {

// Which of a view's axes are the image's. -1 stands for none.
struct ImageAxes {
  int y, x, channel;

  [[nodiscard]] int count() const { return y < 0 ? 1 : 2; }
};

ImageAxes find_image_axes(const View& input, int channels) {
  if (channels != HALATION_CHANNELS_LAST && channels != HALATION_CHANNELS_FIRST) {
    refuse("options.channels is ", channels, ", which is no halation_channels");
  }
  const int rank = input.rank;
  if (rank == 0) refuse("input has no axes; a stencil needs at least one");
  if (rank > 2 && channels == HALATION_CHANNELS_LAST) return {rank - 3, rank - 2, rank - 1};
  return {rank - 2, rank - 1, -1};
}

// An option's {y, x}. An input of one axis gives only x.
std::array<int64_t, 2> y_and_x(const int64_t* values, const ImageAxes& axes, int64_t absent_y) {
  return axes.count() == 1 ? std::array{absent_y, values[0]} : std::array{values[0], values[1]};
}

Rect bounds_of(const View& view, const ImageAxes& axes) {
  return {0, 0, view.shape[axes.x], axes.y < 0 ? 1 : view.shape[axes.y]};
}

Rect find_region(const View& input, const View& output, const ImageAxes& axes,
                 const halation_stencil_options& options) {
  const Rect image = bounds_of(input, axes);
  if (options.region == 0) {
    require_same_shape(output, "output", input, "input");
    return image;
  }
  require_rank(output, input.rank, "output");
  for (int axis = 0; axis < input.rank; ++axis) {
    if (axis != axes.y && axis != axes.x && output.shape[axis] != input.shape[axis]) {
      refuse("output has shape ", shape_text(output), " and input has ", shape_text(input),
             "; a region differs from its image only in height and width");
    }
  }
  const Rect size = bounds_of(output, axes);
  const auto [top, left] = y_and_x(options.origin, axes, 0);
  if (top < 0 || left < 0 || top > image.bottom - size.bottom || left > image.right - size.right) {
    refuse("a region of shape ", shape_text(output), " at y = ", top, ", x = ", left,
           " leaves the input, of shape ", shape_text(input));
  }
  return {left, top, left + size.right, top + size.bottom};
}

// Where the interior border computes: outputs whose window stays in the image, past the margin.
Rect find_interior(const Rect& image, const Window& window, std::array<int64_t, 2> margin) {
  const auto [y, x] = margin;
  if (y < 0 || x < 0) refuse("the margin is ", y, ",", x, "; it cannot be negative");
  return {std::max<int64_t>(std::min(x, image.right), -window.min_dx),
          std::max<int64_t>(std::min(y, image.bottom), -window.min_dy),
          image.right - std::max<int64_t>(std::min(x, image.right), window.max_dx),
          image.bottom - std::max<int64_t>(std::min(y, image.bottom), window.max_dy)};
}

void check_border(const halation_stencil_options& options, int input_type) {
  if (options.border < HALATION_BORDER_EDGE || options.border > HALATION_BORDER_INTERIOR) {
    refuse("options.border is ", options.border, ", which is no halation_border");
  }
  if (options.border == HALATION_BORDER_CONSTANT && !is_float(input_type) &&
      stored_value(stored_bits(options.fill, input_type), input_type) != options.fill) {
    refuse("the fill is ", options.fill, "; a constant border needs a value of the input's type, ",
           halation_type_name(input_type));
  }
}

Images as_images(const View& input, const View& output, ImageAxes axes) {
  // Channels that are not interleaved are images of their own.
  if (axes.channel >= 0 && input.shape[axes.x] > 1 &&
      std::abs(input.strides[axes.channel]) > std::abs(input.strides[axes.x])) {
    axes.channel = -1;
  }
  const std::array image_axes{axes.y, axes.x, axes.channel};
  const auto first_image = [&](const View& view) {
    View image = view;
    image.rank = 3;
    for (int index = 0; const int axis : image_axes) {
      image.shape[index] = axis < 0 ? 1 : view.shape[axis];
      image.strides[index++] = axis < 0 ? 0 : view.strides[axis];
    }
    buffer_of(image);  // refuses one past the kernels' reach
    return image;
  };
  std::vector<Axis> stack = axes_of(std::array{input, output});
  for (const int axis : image_axes) {
    if (axis >= 0) stack[axis].extent = 1;
  }
  // A stack and its image must fit in one view, which only planar channels could prevent.
  Images images{first_image(input), first_image(output), merged(stack)};
  if (images.stack.size() + 3 > HALATION_MAX_RANK) {
    fail(HALATION_UNSUPPORTED, "input has shape ", shape_text(input),
         "; at most five axes besides the image's may have gaps between them");
  }
  return images;
}

void stencil(const halation_view* input_view, const halation_view* output_view,
             const halation_stencil_options* given_options, const halation_execution* execution,
             size_t* workspace_query, const std::function<Weights(int image_axes)>& weights) {
  const View input = checked_input(input_view, "input");
  const View output = checked_output(output_view, "output");
  const auto options = read_options(given_options, halation_stencil_defaults(), "options");
  if (!fits_in(input.type, HALATION_F64)) {
    fail(HALATION_UNSUPPORTED, "input is ", halation_type_name(input.type),
         "; a stencil takes floats, and integers of up to 32 bits");
  }
  check_border(options, input.type);

  const ImageAxes axes = find_image_axes(input, options.channels);
  const Rect image = bounds_of(input, axes);
  const Rect region = find_region(input, output, axes, options);
  Window window = make_window(weights(axes.count()), y_and_x(options.anchor, axes, 0),
                              options.convolve != 0, options.divisor);
  const Rect kept =
      options.border == HALATION_BORDER_INTERIOR
          ? intersection(region, find_interior(image, window, y_and_x(options.margin, axes, 0)))
          : region;
  Arithmetic arithmetic = choose_arithmetic(window, input.type, output.type);
  const StencilProblem problem{
      std::move(window), std::move(arithmetic), options.border, options.fill, image, region, kept};

  run_call(execution, {{"input", input}, {"output", output}}, workspace_query, [&](Call& call) {
    if (element_count(output) == 0) return;
    const View source = call.input(input);
    const Images images = as_images(source, call.output(output), axes);
    if (!try_small_window(call, problem, images)) run_tiles(call, problem, images);
  });
}

}  // namespace

int64_t Images::count() const {
  int64_t product = 1;
  for (const Axis& axis : stack) product *= axis.extent;
  return product;
}

Images Images::at(int64_t index) const {
  Images image{input, output, {}};
  for (const Axis& axis : stack) {
    image.input.data = element_at(image.input, index % axis.extent * axis.strides[0]);
    image.output.data = element_at(image.output, index % axis.extent * axis.strides[1]);
    index /= axis.extent;
  }
  return image;
}

}  // namespace halation::detail

using namespace halation::detail;

halation_status halation_stencil(const halation_view* input, const halation_view* weights,
                                 const halation_view* output,
                                 const halation_stencil_options* options,
                                 const halation_execution* execution) {
  return guarded([&] {
    stencil(input, output, options, execution, nullptr, std::bind_front(read_weights, weights));
  });
}

halation_status halation_stencil_workspace(const halation_view* input, const halation_view* weights,
                                           const halation_view* output,
                                           const halation_stencil_options* options,
                                           const halation_execution* execution, size_t* bytes) {
  return guarded([&] {
    stencil(input, output, options, execution, &required(bytes, "bytes"),
            std::bind_front(read_weights, weights));
  });
}

halation_status halation_filter(const halation_view* input, int32_t kind, double parameter,
                                const halation_view* output,
                                const halation_stencil_options* options,
                                const halation_execution* execution) {
  return guarded([&] {
    stencil(input, output, options, execution, nullptr,
            std::bind_front(filter_weights, kind, parameter));
  });
}

halation_status halation_filter_workspace(const halation_view* input, int32_t kind,
                                          double parameter, const halation_view* output,
                                          const halation_stencil_options* options,
                                          const halation_execution* execution, size_t* bytes) {
  return guarded([&] {
    stencil(input, output, options, execution, &required(bytes, "bytes"),
            std::bind_front(filter_weights, kind, parameter));
  });
}
