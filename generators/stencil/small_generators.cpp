// The kernels that have a small window's shape built in.
#include "contract/kernels.h"
#include "generators/stencil/generator.h"
#include "generators/stencil/schedule.h"
#include "schedules/tuning/stencil.h"

namespace halation::generators::stencil {
namespace {

namespace tuned = tuning::stencil;

using namespace Halide;

// A full window is a dense one with no zero, and a mean is of integers.
enum class Form { dense, full, cross, separable, mean, largest, median, gradient };

class SmallGenerator : public StencilGenerator<SmallGenerator> {
 public:
  GeneratorParam<Form> form{"form",
                            Form::dense,
                            {{"dense", Form::dense},
                             {"full", Form::full},
                             {"cross", Form::cross},
                             {"separable", Form::separable},
                             {"mean", Form::mean},
                             {"largest", Form::largest},
                             {"median", Form::median},
                             {"gradient", Form::gradient}}};
  GeneratorParam<int> side{"side", 3};
  // A sum of u16 is a GPU's pair of them, and only makes means.
  GeneratorParam<Type> sum{"sum", Float(32)}, result{"result", Float(32)};
  GeneratorParam<int> channels{"channels", 0};  // 0 for any number
  GeneratorParam<bool> in_words{"in_words", false}, skips_nan{"skips_nan", false};
  GeneratorParam<bool> shifted{"shifted", false};  // of words

  [[nodiscard]] Type output_type() const override { return in_words ? UInt(32) : result; }

  void declare() {
    if (form.value() == Form::gradient) {
      window_ = gradient_window();
      elements_ = {std::identity(), std::identity()};
    } else if (form.value() == Form::mean) {
      window_ = folding_window(side, std::plus());
      elements_ = as_odd_means(type, sum, side.value() * side.value());
    } else {
      is_sum() ? declare_sum() : declare_order();
    }
    if (shifted) {
      declare_shifted();
      return;
    }
    placement_ = {scalar("left"), scalar("top"), scalar("pixel_stride"), border()};
    if (!on_gpu()) plain_ = {scalar("first_plain"), scalar("plain_columns")};
    add_images();
    if (in_words) words_ = buffer("words", UInt(32), 3);
  }

  void define() {
    if (shifted) {
      define_shifted();
    } else {
      on_gpu() ? define_strips() : define_rows();
    }
  }

 private:
  [[nodiscard]] bool is_sum() const { return form.value() < Form::largest; }
  [[nodiscard]] Words packing() const {
    const bool has_ptx = get_target().has_feature(Target::CUDA);
    return {has_ptx, has_ptx && get_target().get_cuda_capability_lower_bound() >= 80};
  }
  [[nodiscard]] bool in_pairs() const {
    return in_words && type.value() == UInt(8) && (!is_sum() || sum.value() == UInt(16));
  }

  void declare_sum() {
    const bool is_separable = form.value() == Form::separable;
    const Type given = sum.value().is_float() ? sum : Int(32);
    const int count = side.value() * (is_separable ? 2 : side.value());
    Values weights = scalars("weight", count, given);
    for (Expr& weight : weights) weight = cast(in_pairs() ? UInt(32) : sum, weight);
    const bool has_nan = type.value().is_float() && form.value() != Form::full;
    window_ = is_separable
                  ? separable_window(side, weights, has_nan)
                  : dense_window(side, weights, form.value() == Form::cross, has_nan, fma_of(sum));
    if (skips_nan) window_ = skipping_nan(window_);
    if (in_pairs()) {
      pairs_ = packing().pairs_as_means(scalar("scale", Float(32)));
    } else {
      elements_ = summed(sum, result);
    }
  }

  void declare_order() {
    const Order order = in_pairs() ? packing().pair_order()
                                   : Order{[](const Expr& a, const Expr& b) { return min(a, b); },
                                           [](const Expr& a, const Expr& b) { return max(a, b); }};
    const Keys given = keys();
    if (in_pairs()) pairs_ = packing().pairs_as_keys(given.flip);
    elements_ = as_keys(type, given, key_lane());
    window_ = form.value() == Form::largest ? folding_window(side, order.larger)
                                            : median_window(side, order, last_number());
  }

  void declare_shifted() {
    const auto place = [&](const std::string& name) -> Unaligned {
      const Values parts = scalars(name, 3);
      return {parts[0], parts[1], parts[2]};
    };
    images_ = {place("input_place"), place("output_place"), scalar("columns"), scalar("rows"),
               scalar("top"),        scalar("input_rows"),  border()};
    words_ = buffer("words", UInt(32), 1);
  }

  void define_rows() {
    // Two vectors of sums fill one of results that are half as wide.
    const bool narrows = is_sum() && result.value().bits() < sum.value().bits();
    const int columns = natural_vector_size(is_sum() ? sum : key_type(type)) * (narrows ? 2 : 1);
    const bool is_light =
        is_sum() && type.value().bytes() >= 4 && (side == 3 || form.value() == Form::cross);
    const int rows = is_light && !get_target().has_feature(Target::AVX512)
                         ? tuned::cpu::light_rows
                         : tuned::cpu::small_rows(side);
    SmallRows algorithm = small_rows(input(), window_, elements_, placement_, plain_,
                                     {columns, rows, tuned::cpu::small_bytes_ahead});
    set_output(algorithm.output);
    schedule_cpu(algorithm, get_target());
  }

  [[nodiscard]] StripFormula formula_for(const tuned::cuda::Tile& strip) const {
    return {type,
            window_,
            elements_,
            pairs_,
            packing(),
            {strip.columns, strip.rows, strip.threads_x, strip.threads_y, channels, in_words}};
  }

  void define_shifted() {
    ShiftedStrips algorithm =
        shifted_strips(words_, formula_for(tuned::cuda::shifted_strip), images_);
    set_output(algorithm.output);
    schedule_cuda(algorithm);
  }

  void define_strips() {
    const auto strip =
        tuned::cuda::small_strip(type.value().bytes(), channels, in_words, side,
                                 form.value() == Form::median, in_pairs() && is_sum());
    SmallStrips algorithm = small_strips(input(), words_, formula_for(strip), placement_);
    const OutputImageParam output = set_output(algorithm.output);
    if (in_words) {
      require_aligned_rows(words_, contract::vec4);
      require_aligned_rows(output, contract::vec4);
    }
    schedule_cuda(algorithm, strip, in_words);
  }

  SmallWindow window_{};
  Elements elements_;
  std::optional<Pairs> pairs_;
  Placement placement_;
  Range plain_;
  ShiftedImages images_;
  ImageParam words_;
};

class StarGenerator : public StencilGenerator<StarGenerator> {
 public:
  GeneratorParam<bool> aligned{"aligned", false};  // and of one channel

  void declare() {
    border_ = border();
    kept_.clear();
    for (const std::string axis : {"x", "y", "z"}) {
      kept_.push_back({scalar("first_kept_" + axis), scalar("kept_" + axis)});
    }
    sum_ = star_sum(scalars("weight", 7, type), fma_of(type));
    elements_ = summed(type, type);
    pixel_stride_ = scalar("pixel_stride");
    add_images();
  }

  void define() {
    Star algorithm =
        star(input(), sum_, elements_, aligned ? Expr(1) : pixel_stride_, border_, kept_);
    OutputImageParam output = set_output(algorithm.output);
    const int multiple = aligned ? contract::vec4 : 1;
    output.dim(0).set_extent(input().width() / multiple * multiple);
    for (const int axis : {1, 2}) output.dim(axis).set_extent(input().dim(axis).extent());
    if (aligned) {
      output.set_host_alignment(contract::aligned_bytes);
      for (const int axis : {1, 2}) require_stride_multiple(output, axis, multiple);
      require_aligned_rows(input(), multiple);
    }
    on_gpu() ? schedule_cuda(algorithm, aligned)
             : schedule_cpu(algorithm, get_target(), get_pipeline());
  }

 private:
  Border border_;
  Region kept_;
  StepFormula sum_;
  Elements elements_;
  Expr pixel_stride_;
};

// Several steps of a sum in one pass. It has the formula of the kernel that takes one.
class StepsGenerator : public StencilGenerator<StepsGenerator> {
 public:
  GeneratorParam<int> side{"side", 3};
  GeneratorParam<bool> is_cross{"is_cross", false}, is_star{"is_star", false};
  GeneratorParam<bool> aligned{"aligned", false};  // and otherwise with any strides

  void declare() {
    border_ = border();
    const Values weights = scalars("weight", is_star ? 7 : side.value() * side.value(), type);
    const SmallWindow window = dense_window(side, weights, is_cross, true, fma_of(type));
    const StepFormula plane = [=](const auto& at) {
      return window.column(
          1, [&](int x, int y) { return at(x - window.halo(), y - window.halo(), 0); })[0];
    };
    step_ = [sum = is_star ? star_sum(weights, fma_of(type)) : plane,
             elements = summed(type, type)](const auto& at) { return elements.store(sum(at)); };
    add_images();
  }

  void define() {
    const tuned::cuda::Steps tile = tuned::cuda::steps(type.value().bytes(), side / 2, is_star);
    DeepTiles algorithm = deep_steps(input(), step_, border_,
                                     {std::to_array(tile.cells), std::to_array(tile.threads),
                                      std::to_array(tile.halo), aligned ? contract::vec4 : 1},
                                     tile.depth);
    for (const OutputImageParam& image : {OutputImageParam(input()), set_output(algorithm.output)})
      aligned ? require_aligned_rows(image, contract::vec4) : allow_any_strides(image);
    schedule_cuda(algorithm, get_pipeline(), get_target());
    cap_registers(tile.max_registers);
  }

 private:
  Border border_;
  StepFormula step_;
};

}  // namespace
}  // namespace halation::generators::stencil

HALIDE_REGISTER_GENERATOR(halation::generators::stencil::SmallGenerator, small)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::StarGenerator, star)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::StepsGenerator, steps)
