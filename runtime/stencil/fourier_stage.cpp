#include "runtime/stencil/fourier_stage.h"

#include <bit>
#include <numeric>

#include "kernels/stencil_table.h"
#include "runtime/core/copy.h"
#include "runtime/stencil/fourier.h"

namespace halation::detail::stencil {
namespace {

namespace tuned = tuning::stencil::cpu;

// The fewest rows and columns of a patch, and columns of its outputs.
constexpr int64_t min_side = 16;
// An integer that is off by less rounds to within 1, or to itself where it is whole.
constexpr double integer_tolerance = 0.25;

// The error of a result, as a share of the largest element. It is Percival's bound (2003), of about
// 13 roundings for each halving, times the lengths of both vectors.
double error_share(const FourierShape& shape, const Window& window, int type) {
  double squares = 1;
  for (const Taps* factor : window.factors()) {
    squares *= std::transform_reduce(factor->begin(), factor->end(), 0.0, std::plus(),
                                     [](const Tap& tap) { return tap.weight * tap.weight; });
  }
  const auto points = static_cast<double>(shape.points());
  return 16 * std::log2(points) * unit_of(type) * std::sqrt(2 * points * squares) / window.divisor;
}

Point outputs_of(const FourierShape& shape, const Halo& halo) {
  return Box{{}, shape.size}.shrunk(halo).shape();
}

struct Choice {
  FourierShape shape;
  int type;
  double cost;  // of an output
};

double cost_of(const FourierShape& shape, int type, const Halo& halo, const Point& image) {
  const Point outputs = outputs_of(shape, halo);
  int64_t patches = image[channel_axis];
  for (const int axis : space_axes) patches *= ceil_div(image[axis], outputs[axis]);
  const auto bytes = static_cast<double>(2 * product(shape.size) * halation_type_size(type));
  const double slowing = std::max(1.0, std::pow(bytes / tuned::fourier_bytes, 0.25));
  const double pair = ((bytes * slowing * tuned::fourier_pass) + tuned::fourier_launch) *
                      (shape.passes() + tuned::fourier_ends);
  // The weights' own spectrum costs about two more.
  return pair * static_cast<double>(ceil_div(patches, 2) + 2) / static_cast<double>(product(image));
}

std::vector<FourierShape> shapes_for(const Halo& halo) {
  std::vector<FourierShape> shapes(1);
  for (const int axis : space_axes) {
    const int64_t span = halo.span(axis);
    int64_t least = axis == x_axis ? span + min_side : std::max(span + 1, min_side);
    if (axis == z_axis) least = span > 0 ? span + 2 : 1;
    if (axis == x_axis && span == 0) least = tuned::max_columns;
    std::vector<FourierShape> longer;
    for (FourierShape shape : shapes) {
      shape.is_transformed[axis] = span > 0;
      shape.size[axis] = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(least)));
      for (int tries = span > 0 ? 4 : 1; tries > 0; --tries, shape.size[axis] *= 2) {
        if (product(shape.size) <= tuned::max_fourier_elements) longer.push_back(shape);
      }
    }
    shapes = std::move(longer);
  }
  return shapes;
}

// So that a patch's first output is the sum of the window that starts at its first element.
Table add_spectrum(Planner& planner, const Choice& choice, const Window& window, const Halo& halo,
                   double divisor) {
  const FourierShape& shape = choice.shape;
  const std::vector<double> roots = shape.roots();
  const Buffer root_table(roots.data(), HALATION_F64, {{2}, {std::ssize(roots) / 2, 2}});
  size_t bytes = 0;
  Scratch counted(bytes);
  static_cast<void>(Fourier(host_launcher(), counted, shape, root_table));
  std::vector<double> memory(bytes / sizeof(double));
  Scratch scratch(memory.data(), bytes);
  const Fourier fourier(host_launcher(), scratch, shape, root_table);

  const View real = fourier.patch().part(0);
  for (const auto& [offset, weight] : window.all_taps()) {
    Box places = box_of(real);
    for (const int axis : space_axes) {
      if (!shape.is_transformed[axis]) continue;
      places.begin[axis] = -(offset[axis] + halo.before[axis]) & (shape.size[axis] - 1);
      places.end[axis] = places.begin[axis] + 1;
    }
    for (int64_t y = places.begin[y_axis]; y < places.end[y_axis]; ++y) {
      const int64_t row =
          (places.begin[z_axis] * real.strides[z_axis]) + (y * real.strides[y_axis]);
      std::fill_n(static_cast<double*>(element_at(real, row)) + places.begin[x_axis],
                  places.extent(x_axis), weight / divisor / static_cast<double>(shape.points()));
    }
  }
  fourier.forward();
  return planner.add(fourier.spectrum().both, choice.type);
}

class FourierSum {
 public:
  FourierSum(Planner& planner, const Choice& choice, const Window& window, Types types,
             Stage direct)
      : shape_(choice.shape),
        direct_(std::move(direct)),
        whole_divisor_(is_exact(window, types) ? window.divisor : 1),
        roots_(planner.add(shape_.roots(), choice.type)),
        spectrum_(
            add_spectrum(planner, choice, window, direct_.halo, window.divisor / whole_divisor_)),
        error_share_(error_share(shape_, window, choice.type) * whole_divisor_),
        absolute_(is_float(types.output) ? 0 : integer_tolerance),
        relative_(is_float(types.output)
                      ? static_cast<double>(window.tap_count()) * unit_of(HALATION_F32)
                      : 0),
        is_sure_(!is_float(types.input) && error_share_ * range_of(types.input) <= absolute_) {}

  void operator()(Launch& launch) const {
    // A dry run takes the scratch of both ways.
    if (!filter(launch) || (launch.launcher.dry_run && !is_sure_)) {
      direct_.run_on(launch, launch.input, launch.output);
    }
  }

 private:
  // The outputs of each. The last along an axis moves inwards.
  [[nodiscard]] std::vector<Box> patches_of(const View& output) const {
    const Point most = outputs_of(shape_, direct_.halo);
    std::vector<Box> patches(1);
    for (const int axis : box_axes) {
      const int64_t size = std::min(most[axis], output.shape[axis]);
      std::vector<Box> more;
      for (Box patch : patches) {
        for (int64_t begin = 0; begin < output.shape[axis]; begin += size) {
          patch.end[axis] = std::min(begin + size, output.shape[axis]);
          patch.begin[axis] = patch.end[axis] - size;
          more.push_back(patch);
        }
      }
      patches = std::move(more);
    }
    return patches;
  }

  static std::array<double, 2> magnitudes_of(const Launcher& launcher, const View& values) {
    std::array<double, 2> found{};
    launcher.run(kernels::Magnitudes::find({.type = HALATION_F64}),
                 {.input = rows_of(values), .output = {found.data(), HALATION_F64, {{2}}}});
    return found;
  }

  void load(const Launch& launch, const View& part, const Box& patch) const {
    const Box read = patch.grown({{}, direct_.halo.spans()});
    if (patch.empty() || read.shape() != shape_.size) {
      const int64_t elements = part.shape[z_axis] * part.strides[z_axis];
      launch.launcher.zero(part.data, elements * halation_type_size(part.type));
    }
    if (patch.empty()) return;
    copy(launch.launcher, crop(launch.input, read), crop(part, {{}, read.shape()}));
  }

  // Whether every result kept to its bound.
  [[nodiscard]] bool filter(const Launch& launch) const {
    const Launcher& launcher = launch.launcher;
    Scratch scratch = launch.scratch.rest();
    const Fourier fourier(launcher, scratch, shape_, launch.table(roots_, 2));
    if (launcher.dry_run) return true;
    const Buffer spectrum = fourier.spectrum().buffer();
    const kernels::TimesSpectrum product{launch.table_like(spectrum_, spectrum), spectrum};

    std::vector<Box> patches = patches_of(launch.output);
    patches.resize(round_up(std::ssize(patches), 2));
    for (size_t first = 0; first < patches.size(); first += 2) {
      for (const int part : {0, 1}) load(launch, fourier.patch().part(part), patches[first + part]);
      const double error =
          is_sure_ ? 0 : error_share_ * magnitudes_of(launcher, fourier.patch().both)[1];
      if (!std::isfinite(error)) return false;
      fourier.forward();
      launcher.run(kernels::TimesSpectrum::find({.type = roots_.type}), product);
      fourier.inverse();
      for (const int part : {0, 1}) {
        const Box& patch = patches[first + part];
        if (patch.empty()) continue;
        const View sums = crop(fourier.patch().part(part), {{}, patch.shape()});
        if (error > absolute_ && error > relative_ * magnitudes_of(launcher, sums)[0]) return false;
        if (whole_divisor_ != 1) {
          launcher.run(
              kernels::WholeQuotients::find({.type = HALATION_F64}),
              {.divisor = whole_divisor_, .input = rows_of(sums), .output = rows_of(sums)});
        }
        copy(launcher, sums, crop(launch.output, patch));
      }
    }
    return true;
  }

  FourierShape shape_;
  Stage direct_;
  double whole_divisor_;  // of exact sums, which are rounded first. Any other is in the spectrum
  Table roots_, spectrum_;
  double error_share_;
  double absolute_, relative_;  // the error that is allowed, and its share of a result
  bool is_sure_;                // whether no input can pass that
};

// What the direct way costs, whose own count is of f32.
double cost_of(const Plan& plan, int sum) {
  double cost = 0;
  for (const Stage& stage : plan) cost += stage.cost;
  return cost * static_cast<double>(halation_type_size(sum)) / sizeof(float);
}

}  // namespace

std::optional<Stage> fourier_sum(Planner& planner, const Window& window, Types types,
                                 const Plan& direct) {
  const double direct_cost = cost_of(direct, working_type(window, types));
  // No square of a weight may leave f64.
  const auto is_ordinary = [](double value) { return std::abs(std::ilogb(value)) < 100; };
  if (planner.on_cuda || direct_cost < tuned::min_fourier_cost ||
      std::max(halation_type_size(types.input), halation_type_size(types.output)) > sizeof(float) ||
      !is_ordinary(window.divisor) ||
      !std::ranges::all_of(window.factors(),
                           [&](const Taps* factor) { return is_ordinary(gain_of(*factor)); })) {
    return std::nullopt;
  }
  Stage stage = in_turn(direct, types);
  const int64_t rows = std::max(stage.min_rows, min_side);
  Point image = planner.shape;
  // One long row is wrapped into as many as the stage takes.
  const bool is_wrapped = image[y_axis] == 1 && stage.halo.span(y_axis) == 0;
  if (is_wrapped) image = {image[z_axis], rows, ceil_div(image[x_axis], rows), image[channel_axis]};

  std::optional<Choice> best;
  for (const FourierShape& shape : shapes_for(stage.halo)) {
    const bool fits_f32 =
        !is_float(types.input) && !is_float(types.output) && !is_exact(window, types) &&
        error_share(shape, window, HALATION_F32) * range_of(types.input) <= integer_tolerance;
    const int type = fits_f32 ? HALATION_F32 : HALATION_F64;
    const double cost = cost_of(shape, type, stage.halo, image);
    if (cost < (best ? best->cost : direct_cost * tuned::max_fourier_share)) {
      best = {shape, type, cost};
    }
  }
  if (!best) return std::nullopt;

  Types ends = types;
  // One channel of several would be rounded an element at a time.
  if (image[channel_axis] > 1 && types.output != HALATION_F32) ends.output = best->type;
  Point patch = outputs_of(best->shape, stage.halo);
  patch[x_axis] *= 2;
  if (is_wrapped) patch = {patch[z_axis], 1, patch[x_axis] * rows, 1};
  return Stage{.types = ends,
               .halo = stage.halo,
               .cost = best->cost,
               .min_rows = is_wrapped ? rows : stage.min_rows,
               .min_columns = std::max(stage.min_columns, min_side * image[channel_axis]),
               .min_planes = stage.min_planes,
               .run = FourierSum(planner, *best, window, types, in_turn(direct, ends)),
               .holds_tile = true,
               .patch = patch};
}

}  // namespace halation::detail::stencil
