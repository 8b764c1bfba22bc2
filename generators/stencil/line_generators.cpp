// The kernels for windows that are a line along each axis.
#include "generators/stencil/generator.h"
#include "generators/stencil/schedule.h"
#include "schedules/tuning/stencil.h"

namespace halation::generators::stencil {
namespace {

namespace tuned = tuning::stencil;

using namespace Halide;

template <class Derived>
class LineGenerator : public StencilGenerator<Derived> {
 public:
  // Of floats in their own type: their sum, over that of their weights.
  GeneratorParam<bool> skips_nan{"skips_nan", false};

 protected:
  void declare_block() {
    border_ = this->border();
    window_.width = this->scalar("width");
    window_.height = this->scalar("height");
    window_.left = this->scalar("left");
    window_.top = this->scalar("top");
    window_.pixel_stride = this->scalar("pixel_stride");
    window_.span = this->scalar("span");
  }

  // With what declare_block() declared.
  [[nodiscard]] SeparableWindow window_of(const Elements& elements, const Expr& start) const {
    SeparableWindow window = window_;
    window.start = start;
    window.between = std::identity();
    window.loads = {elements.load};
    window.store = [elements](const std::vector<Expr>& sums) { return elements.store(sums[0]); };
    if (!skips_nan) return window;
    window.loads = {[elements](const Expr& value) { return elements.load(number_or_zero(value)); },
                    [elements](const Expr& value) { return elements.load(one_if_number(value)); }};
    window.store = [elements](const std::vector<Expr>& sums) {
      return elements.store(strict_float(sums[0] / sums[1]));
    };
    return window;
  }

  void finish_block(const SeparableWindow& window, bool is_box) {
    const auto block =
        tuned::cuda::line_block(window.start.type().bytes(), window.loads.size(), is_box);
    Separable algorithm = separable(this->input(), window, border_, block.threads, block.strip);
    this->set_output(algorithm.output);
    schedule_cuda(algorithm, block, this->get_pipeline());
  }

 private:
  Border border_;
  SeparableWindow window_;
};

// The largest of a rectangle, or its sum in the type `sum`. To skip NaN, the CPU first counts the
// numbers, as a sum of u16.
class RectangleGenerator : public LineGenerator<RectangleGenerator> {
 public:
  GeneratorParam<bool> largest{"largest", false};
  GeneratorParam<Type> sum{"sum", Float(32)};

  [[nodiscard]] Type output_type() const override { return counts() ? sum : type; }

  void declare() {
    between_ = std::identity();
    if (counts()) {
      elements_ = {[](const Expr& value) { return cast<uint16_t>(!has_nan_bits(value)); },
                   std::identity()};
      fold_ = {cast(sum, 0), std::plus()};
    } else {
      largest ? declare_largest() : declare_sum();
    }
    if (on_gpu()) {
      declare_block();
    } else {
      shape_ = {scalar("width"),
                scalar("height"),
                scalar("left"),
                scalar("top"),
                scalar("pixel_stride"),
                border(),
                scalar("blocks"),
                scalar("levels"),
                largest ? Expr() : scalar("line_terms"),
                largest ? Expr() : scalar("level_terms"),
                buffer("offsets", Int(32), 1)};
      if (skips_nan) declare_counts();
    }
    add_images();
  }

  void define() {
    if (!on_gpu()) {
      BoxRows algorithm =
          box_rows(input(), shape_, fold_, elements_, between_,
                   lanes() * tuned::cpu::box_vectors(!largest && !counts(),
                                                     get_target().has_feature(Target::AVX512)),
                   tuned::cpu::box_rows);
      set_output(algorithm.output);
      schedule_cpu(algorithm, get_target());
      return;
    }
    SeparableWindow window = window_of(elements_, fold_.identity);
    window.between = between_;
    window.along = [this, width = window.width, height = window.height](
                       Strip& strip, int axis, const Read& read, const Expr& when) {
      constexpr int chunk = tuned::cuda::run_chunk;
      const Expr length = axis == 0 ? width : height;
      const int edge = strip.size() - 1;
      strip.add_run(
          fold_, length, read, chunk, max(length - edge, 0) / chunk,
          [&](const Expr& index) {
            return folded(fold_.combine, read, index * chunk, edge, chunk);
          },
          when);
    };
    finish_block(window, true);
  }

 private:
  [[nodiscard]] int lanes() const { return natural_vector_size(fold_.identity.type()); }

  [[nodiscard]] bool counts() const { return sum.value() == UInt(16); }

  void declare_counts() {
    shape_.counts = buffer("counts", UInt(16), 3);
    shape_.count_weight = scalar("count_weight", type);
    elements_ = {[load = elements_.load](const Expr& value) { return load(number_or_zero(value)); },
                 std::identity()};
  }

  void declare_largest() {
    elements_ = as_keys(type, keys(), key_lane());
    fold_ = {key_lane().min(), [](const Expr& a, const Expr& b) { return max(a, b); }};
  }

  // Floats are scaled before each axis, so that a mean of the largest does not overflow.
  void declare_sum() {
    elements_ = summed(sum, type);
    fold_ = {cast(sum, 0), std::plus()};
    if (!sum.value().is_float()) return;
    const std::vector<Expr> weights = scalars("weight", 2, sum);
    elements_.load = [weights, load = elements_.load](const Expr& element) {
      return load(element) * weights[0];
    };
    between_ = [weights](const Expr& column) { return column * weights[1]; };
  }

  Elements elements_;
  Fold fold_;
  Read between_;
  BoxShape shape_;
};

// A column and a row of weights, on a GPU. The tables have the column's first.
class SeparableGenerator : public LineGenerator<SeparableGenerator> {
 public:
  GeneratorParam<Type> sum{"sum", Float(32)}, result{"result", Float(32)};

  [[nodiscard]] Type output_type() const override { return result; }

  void declare() {
    const std::vector lengths(std::begin(tuned::cuda::line_runs), std::end(tuned::cuda::line_runs));
    elements_ = summed(sum, result);
    declare_block();
    const std::vector<Expr> column_runs = scalars("column_runs", lengths.size());
    const std::vector<Expr> row_runs = scalars("row_runs", lengths.size());
    const ImageParam offsets = buffer("offsets", Int(32), 1);
    const ImageParam weights = buffer("weights", sum, 1);
    lines_ = {{lengths, row_runs, offsets, weights, 0, 0},
              {lengths, column_runs, offsets, weights, 0, 0}};
    for (size_t kind = 0; kind < lengths.size(); ++kind) {
      lines_[0].first_offset += column_runs[kind];
      lines_[0].first_weight += column_runs[kind] * lengths[kind];
    }
    add_images();
  }

  void define() {
    const Expr zero = cast(sum, 0);
    SeparableWindow window = window_of(elements_, zero);
    window.along = [this](Strip& strip, int axis, const Read& read, const Expr& when) {
      strip.add_taps(lines_[axis], read, when);
    };
    finish_block(window, false);
  }

 private:
  Elements elements_;
  std::vector<LineTaps> lines_;
};

int smooth_columns(const Target& target, Type type) {
  if (target.has_gpu_feature()) return tuned::cuda::smooth_columns;
  return target.natural_vector_size(type) * (target.has_feature(Target::AVX512) ? 2 : 1);
}

class BlockProductGenerator : public StencilGenerator<BlockProductGenerator> {
 public:
  [[nodiscard]] int output_rank() const override { return 4; }

  void declare() {
    step_ = scalar("step");
    matrix_ = buffer("matrix", type, 2);
    add_images();
  }

  void define() {
    BlockProduct algorithm = block_product(input(), matrix_, step_);
    require_extent_multiple(set_output(algorithm.output), 1, tuned::smooth_rows);
    schedule(algorithm, get_target(), smooth_columns(get_target(), type));
  }

 private:
  Expr step_;
  ImageParam matrix_;
};

class SmoothSumGenerator : public StencilGenerator<SmoothSumGenerator> {
 public:
  void declare() {
    line_.inner = scalar("inner");
    line_.weights = buffer("weights", type, 1);
    line_.basis = buffer("basis", type, 2);
    coefficients_ = buffer("coefficients", type, 4);
    add_images();
  }

  void define() {
    SmoothSum algorithm = smooth_sum(input(), coefficients_, line_,
                                     smooth_columns(get_target(), type), tuned::smooth_rows);
    set_output(algorithm.output);
    schedule(algorithm, get_target());
  }

 private:
  SmoothLine line_;
  ImageParam coefficients_;
};

class TransposeGenerator : public StencilGenerator<TransposeGenerator> {
 public:
  void declare() { add_images(); }

  void define() {
    Transpose algorithm = transpose(input());
    set_output(algorithm.output);
    schedule(algorithm, get_target());
  }
};

}  // namespace
}  // namespace halation::generators::stencil

HALIDE_REGISTER_GENERATOR(halation::generators::stencil::RectangleGenerator, rectangle)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::SeparableGenerator, separable)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::BlockProductGenerator, block_product)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::SmoothSumGenerator, smooth_sum)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::TransposeGenerator, transpose)
