#include "runtime/stencil/line_stages.h"

#include <limits>

#include "contract/stencil.h"
#include "kernels/stencil_table.h"

namespace halation::detail::stencil {
namespace {

namespace tuned = tuning::stencil;

using contract::stencil::level_radix;
using kernels::Rectangle;
using kernels::Separable;

// How a row of generators/stencil/box_rows.h is folded. Offsets are in pixels.
struct Levels {
  // A maximum may take a value twice, and a sum takes each digit of its length from one level.
  Levels(int64_t length, bool may_overlap) {
    std::vector<int64_t> covered{1};
    while (may_overlap ? covered.size() == 1 || covered.back() * level_radix < length
                       : covered.back() * level_radix <= length) {
      const int64_t last = covered.back();
      covered.push_back(std::min(last * level_radix, length));
      for (int tap = 1; tap < level_radix; ++tap) {
        offsets.push_back(std::min(tap * last, covered.back() - last));
      }
      offsets.push_back(covered.back() - 1);
    }
    count = std::ssize(covered) - 1;
    for (int tap = 0; may_overlap && tap < level_radix; ++tap) {
      terms.emplace_back(std::min(tap * covered.back(), length - covered.back()), count - 1);
    }
    for (int64_t level = 0, start = 0; !may_overlap && level <= count; ++level) {
      for (int64_t left = length / covered[level] % level_radix; left > 0; --left) {
        terms.emplace_back(std::exchange(start, start + covered[level]), level - 1);
      }
    }
    line_terms = may_overlap ? 0 : length % level_radix;
  }

  int64_t count = 0, line_terms = 0;
  std::vector<int64_t> offsets;
  std::vector<std::pair<int64_t, int64_t>> terms;  // an offset and a level
};

template <class Arguments>
void place_window(Arguments& given, const Halo& halo, const Launch& launch) {
  // With no row, elements are as good as pixels.
  given.pixel_stride = halo.span(x_axis) == 0 ? 1 : launch.channels();
  launch.border.give_to(given, launch.input.type);
  given.width = halo.span(x_axis) + 1;
  given.height = halo.span(y_axis) + 1;
  given.left =
      (launch.origin[x_axis] - halo.before[x_axis]) * launch.channels() / given.pixel_stride;
  given.top = launch.origin[y_axis] - halo.before[y_axis];
}

// A tile's channels are not known before, so the table is made for each launch. A length of under
// 2^31 has no more than 16 levels, each with up to three terms.
void run_rows(TypedKernel<Rectangle> kernel, Rectangle given, const Halo& halo,
              const Levels& levels, const Launch& launch) {
  std::array<int32_t, size_t{16} * (level_radix + (2 * (level_radix - 1)))> table{};
  auto* next = table.begin();
  for (const int64_t offset : levels.offsets) {
    *next++ = static_cast<int32_t>(offset * launch.channels());
  }
  for (const auto& [offset, level] : levels.terms) {
    *next++ = static_cast<int32_t>(offset * launch.channels());
    *next++ = static_cast<int32_t>(level);
  }
  place_window(given, halo, launch);
  given.offsets = Buffer(table.data(), HALATION_I32, {{std::ssize(table)}});
  launch.launcher.run(kernel, given);
}

template <class Arguments>
void run_blocks(TypedKernel<Arguments> kernel, Arguments given, const Halo& halo,
                tuned::cuda::LineBlock block, const Launch& launch) {
  place_window(given, halo, launch);
  const int64_t strips = block.strip * given.pixel_stride;
  given.span = (block.threads - (halo.span(x_axis) * given.pixel_stride)) / strips * strips;
  launch.launcher.run(kernel, given);
}

Stage block_stage(const Planner& planner, Types types, const Halo& halo, double taps) {
  return {.types = types,
          .halo = halo,
          .cost = planner.costs().box + taps,
          .min_rows = tuned::cuda::min_rows,
          .continues = [](int64_t /*mode*/, int64_t /*columns*/) { return true; }};
}

// It takes the type as `kernel_type`, and works in values of this size.
Stage box_stage(const Planner& planner, const Run& column, const Run& row, int type,
                int kernel_type, size_t lane_bytes, Rectangle::Operation operation,
                Rectangle arguments) {
  const bool is_largest = operation == Rectangle::Operation::box_largest;
  const bool skips_nan = operation == Rectangle::Operation::box_of_numbers;
  const auto kernel = Rectangle::find({operation, kernel_type});
  const Halo halo = halo_of(column, row);
  const auto with_images = [kernel_type](Rectangle given, const Launch& launch) {
    given.input = rows_of(launch.input, kernel_type);
    given.output = rows_of(launch.output, kernel_type);
    return given;
  };
  if (planner.on_cuda) {
    Stage stage = block_stage(planner, {type, type}, halo, 0);
    stage.run = [=](Launch& launch) {
      run_blocks(kernel, with_images(arguments, launch), halo,
                 tuned::cuda::line_block(static_cast<int>(lane_bytes), skips_nan ? 2 : 1, true),
                 launch);
    };
    return stage;
  }
  const Levels levels(row.length, is_largest);
  const int64_t blocks = (column.length - (tuned::cpu::box_rows - 1)) / tuned::cpu::box_rows;
  arguments.blocks = blocks >= tuned::cpu::min_blocks ? blocks : 0;
  arguments.levels = levels.count;
  arguments.line_terms = levels.line_terms;
  arguments.level_terms = std::ssize(levels.terms) - levels.line_terms;
  const auto columns = [](bool is_sum, size_t bytes) {
    return int64_t{tuned::cpu::box_vectors(is_sum, true)} * contract::cpu_vector_bytes /
           static_cast<int64_t>(bytes);
  };
  return {.types = {type, type},
          .halo = halo,
          .cost = planner.costs().box,
          .min_rows = tuned::cpu::box_rows,
          .min_columns = std::max(columns(!is_largest, lane_bytes),
                                  skips_nan ? columns(false, sizeof(uint16_t)) : 0),
          .run =
              [=](Launch& launch) {
                Rectangle given = with_images(arguments, launch);
                if (skips_nan) {
                  Rectangle counting = given;
                  given.counts = counting.output =
                      rows_of(launch.scratch.take(HALATION_U16, box_of(launch.output).end));
                  run_rows(Rectangle::find({Rectangle::Operation::box_count, type}), counting, halo,
                           levels, launch);
                }
                run_rows(kernel, given, halo, levels, launch);
              },
          .continues = [](int64_t mode,
                          int64_t /*columns*/) { return mode != HALATION_BORDER_CONSTANT; }};
}

TypedKernel<Separable> separable_kernel(Types types, int sum, bool skips_nan) {
  using enum Separable::Operation;
  const bool is_own = types.input == types.output;
  if (skips_nan || sum == HALATION_F64) {
    if (!is_own || types.input != sum) return {};
    return Separable::find({skips_nan ? mean_of_numbers : wide_separable, sum});
  }
  if (!is_own && types.output != HALATION_F32) return {};
  return Separable::find({is_own ? separable : separable_to_f32, types.input});
}

}  // namespace

std::optional<Run> level_run(const Taps& taps, int axis) {
  const auto is_level = [&](const Tap& tap) { return tap.weight == taps[0].weight; };
  return std::ranges::all_of(taps, is_level) ? run_of(taps, axis) : std::nullopt;
}

int64_t widest_row(const Planner& planner, size_t sum_bytes, size_t sums) {
  if (!planner.on_cuda) return std::numeric_limits<int64_t>::max();
  const auto [threads, strip, max_registers] =
      tuned::cuda::line_block(static_cast<int>(sum_bytes), sums, true);
  const int64_t channels = planner.shape[channel_axis];
  const int64_t span = round_up(threads / tuned::cuda::min_span_share, strip * channels);
  return 1 + (std::max<int64_t>(threads - span, 0) / channels);
}

Stage box_largest(const Planner& planner, const Run& column, const Run& row, const Keys& keys) {
  Rectangle arguments{};
  keys.give_to(arguments);
  return box_stage(planner, column, row, keys.type, keys.kernel_type, halation_type_size(keys.type),
                   Rectangle::Operation::box_largest, arguments);
}

Stage box_sum(const Planner& planner, const SumStep& step, const Run& column, const Run& row,
              bool skips_nan) {
  const bool is_half = step.types == Types{HALATION_F16, HALATION_F16} && step.sum == HALATION_F32;
  const int type = is_half ? HALATION_F16 : step.sum;
  Rectangle arguments{};
  give_divisor(arguments, step.divisor, step.sum);
  arguments.weight = {step.first[0].weight, step.row[0].weight};
  arguments.count_weight = step.first[0].weight * step.row[0].weight * step.divisor;
  return box_stage(planner, column, row, type, type, halation_type_size(step.sum),
                   skips_nan ? Rectangle::Operation::box_of_numbers : Rectangle::Operation::box_sum,
                   arguments);
}

Stage integer_box(const Planner& planner, const Run& column, const Run& row, int type,
                  double divisor) {
  Rectangle arguments{};
  give_divisor(arguments, divisor, HALATION_I32);
  return box_stage(planner, column, row, type, type, sizeof(int32_t), Rectangle::Operation::box_sum,
                   arguments);
}

Stage separable_sum(Planner& planner, const SumStep& step, bool skips_nan) {
  const Types types = kernel_types(step.types, step.sum, [&](Types ends) {
    return static_cast<bool>(separable_kernel(ends, step.sum, skips_nan));
  });
  const Halo halo = halo_of(step.first) += halo_of(step.row);
  Separable arguments{};
  give_divisor(arguments, step.divisor, step.sum);
  std::vector<int64_t> offsets;
  std::vector<double> weights;
  for (const int axis : {y_axis, x_axis}) {
    const TapRuns runs(axis == y_axis ? step.first : step.row, axis, tuned::cuda::line_runs);
    std::ranges::copy(runs.counts,
                      (axis == y_axis ? arguments.column_runs : arguments.row_runs).begin());
    for (const Tap& start : runs.starts) offsets.push_back(start.offset[axis] + halo.before[axis]);
    weights.insert(weights.end(), runs.weights.begin(), runs.weights.end());
  }
  Stage stage = block_stage(planner, types, halo, static_cast<double>(weights.size()));
  stage.run = [arguments, halo, kernel = separable_kernel(types, step.sum, skips_nan),
               block = tuned::cuda::line_block(static_cast<int>(halation_type_size(step.sum)),
                                               skips_nan ? 2 : 1, false),
               offset_table = planner.add(offsets),
               weight_table = planner.add(weights, step.sum)](Launch& launch) {
    Separable given = arguments;
    given.offsets = launch.table(offset_table);
    given.weights = launch.table(weight_table);
    given.input = rows_of(launch.input);
    given.output = rows_of(launch.output);
    run_blocks(kernel, given, halo, block, launch);
  };
  return stage;
}

}  // namespace halation::detail::stencil
