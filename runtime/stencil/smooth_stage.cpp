#include "runtime/stencil/smooth_stage.h"

#include "kernels/stencil_table.h"
#include "runtime/stencil/footprint.h"
#include "runtime/stencil/smooth_fit.h"

namespace halation::detail::stencil {
namespace {

namespace tuned = tuning::stencil;

using kernels::BlockProduct;
using kernels::SmoothSum;

// Those with fewer terms than this, the cheapest first.
std::vector<SmoothShape> shapes_for(int64_t length, double most_terms) {
  std::vector<SmoothShape> shapes;
  for (int64_t moments = tuned::smooth_rows; moments <= tuned::max_moments;
       moments += tuned::smooth_rows) {
    // Large blocks need no fine choice.
    for (int64_t block = moments + tuned::smooth_rows; block <= tuned::max_smooth_block;
         block += round_up(block / tuned::smooth_rows, tuned::smooth_rows)) {
      const SmoothShape shape{length, block, moments};
      if (shape.inner_blocks() > 0 && shape.terms() < most_terms) shapes.push_back(shape);
    }
  }
  std::ranges::sort(shapes, {}, &SmoothShape::terms);
  return shapes;
}

// Rows that come in blocks of so many.
Buffer in_blocks(const View& image, int64_t rows) {
  const Buffer flat = rows_of(image);
  const int64_t pitch = image.strides[y_axis];
  return {flat.data,
          flat.type,
          {flat.dimensions[0],
           {rows, pitch},
           {image.shape[y_axis] / rows, rows * pitch},
           flat.dimensions[2]}};
}

Stage down_columns(Planner& planner, const SmoothFit& fit, std::span<const double> weights,
                   const Run& run, int type) {
  const SmoothShape shape = fit.shape;
  Stage stage{.types = {type, type},
              .halo = halo_of(run, {}),
              .cost = (shape.terms() * planner.costs().smooth_term) + (2 * planner.costs().pass),
              .min_columns = tuned::smooth_side,
              .holds_tile = true};
  stage.run = [shape, type, line = planner.add(weights, type),
               to_moments = planner.add(fit.to_moments, type),
               to_coefficients = planner.add(fit.to_coefficients, type),
               basis = planner.add(fit.basis, type)](Launch& launch) {
    const auto product = [&](const View& input, const Table& matrix, int64_t step, int64_t blocks) {
      Point rows = box_of(input).end;
      rows[y_axis] = blocks * shape.moments;
      const View result = launch.scratch.take(type, rows);
      launch.launcher.run(BlockProduct::find({.type = type}),
                          {.step = step,
                           .matrix = launch.table(matrix, shape.moments),
                           .input = rows_of(input),
                           .output = in_blocks(result, shape.moments)});
      return result;
    };
    const int64_t blocks = ceil_div(launch.output.shape[y_axis], shape.block);
    Box inner = box_of(launch.input);
    inner.begin[y_axis] = shape.block - 1;
    const View moments = product(crop(launch.input, inner), to_moments, shape.block,
                                 blocks + shape.inner_blocks() - 1);
    const View coefficients = product(moments, to_coefficients, shape.moments, blocks);
    launch.launcher.run(SmoothSum::find({.type = type}),
                        {.inner = shape.inner_blocks() * shape.block,
                         .weights = launch.table(line),
                         .basis = launch.table(basis, shape.block),
                         .coefficients = in_blocks(coefficients, shape.moments),
                         .input = rows_of(launch.input),
                         .output = rows_of(launch.output)});
  };
  return stage;
}

}  // namespace

std::optional<Stage> smooth_sum(Planner& planner, const Taps& taps, int axis, int sum,
                                double tolerance) {
  const tuned::Costs& costs = planner.costs();
  const std::optional<Run> run = run_of(taps, axis);
  const double direct =
      static_cast<double>(taps.size()) * (axis == x_axis ? costs.long_row_tap : 1);
  if (!run || direct * static_cast<double>(product(planner.shape)) < costs.smooth_fit ||
      (planner.on_cuda && run->length > tuned::cuda::max_smooth_length)) {
    return std::nullopt;
  }
  std::vector<double> weights(taps.size());
  for (const Tap& tap : taps) weights[tap.offset[axis] + run->before] = tap.weight;

  const double passes = costs.pass * (axis == x_axis ? 4 : 2);
  for (const SmoothShape& shape : shapes_for(run->length, (direct - passes) / costs.smooth_term)) {
    const double left = tolerance - (shape.roundings() * unit_of(sum));
    const auto fit = left > 0 ? fit_smooth(weights, shape, left) : std::nullopt;
    if (!fit) continue;
    Stage columns = down_columns(planner, *fit, weights, *run, sum);
    if (axis == y_axis) return columns;
    return axis == z_axis ? along_depth(columns) : along_rows(planner, columns);
  }
  return std::nullopt;
}

}  // namespace halation::detail::stencil
