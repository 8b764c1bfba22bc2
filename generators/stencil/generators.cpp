#include "contract/kernels.h"
#include "contract/stencil.h"
#include "generators/common/float_bits.h"
#include "generators/common/layout.h"
#include "generators/stencil/schedule.h"
#include "schedules/tuning/stencil.h"

namespace halation::generators::stencil {
namespace {

namespace tuned = tuning::stencil;

using namespace Halide;

// Every stencil kernel takes its own scalars, the step from pixel to pixel, any tables, and then
// the input and output. Their types depend on `type`, so they are added in configure(), where
// Halide does not let them be read. So declare() runs twice, and gets placeholders the first time.
template <class Derived>
class StencilGenerator : public Generator<Derived> {
 public:
  GeneratorParam<Type> type{"type", Float(32)};

  void configure() {
    static_cast<Derived*>(this)->declare();
    output_ = this->template add_output<Buffer<>>("output", output_type(), 3);
  }

  [[nodiscard]] virtual Type output_type() const { return type; }

  void generate() {
    static_cast<Derived*>(this)->declare();
    static_cast<Derived*>(this)->define();
  }

 protected:
  Expr scalar(const std::string& name, Type of = Int(32)) {
    if (scalars_.contains(name)) return *scalars_[name];
    scalars_[name] = this->template add_input<Expr>(name, of);
    return cast(of, 0);
  }

  std::vector<Expr> scalars(const std::string& name, size_t count, Type of = Int(32)) {
    std::vector<Expr> all;
    while (all.size() < count) all.push_back(scalar(name + std::to_string(all.size()), of));
    return all;
  }

  Reciprocal reciprocal(Type of) {
    return {scalar("addend", of), scalar("multiplier", of), scalar("shift", of),
            scalar("even_divisor", of)};
  }

  Border border() {
    return {scalar("border"), reinterpret(type, scalar("fill_bits", UInt(type.value().bits())))};
  }

  ImageParam buffer(const std::string& name, Type of, int dimensions) {
    if (!buffers_.contains(name)) {
      buffers_[name] = this->template add_input<Buffer<>>(name, of, dimensions);
      return {};
    }
    ImageParam added = *buffers_[name];
    require_dense_rows(added);
    return added;
  }

  void add_images() { input_ = buffer("input", type, 3); }

  [[nodiscard]] const ImageParam& input() const { return input_; }

  OutputImageParam set_output(const Func& result) {
    *output_ = result;
    require_dense_rows(result.output_buffer());
    return result.output_buffer();
  }

 private:
  std::map<std::string, GeneratorInput<Expr>*> scalars_;
  std::map<std::string, GeneratorInput<Buffer<>>*> buffers_;
  ImageParam input_;
  GeneratorOutput<Buffer<>>* output_ = nullptr;
};

// Compiled for each element size, since it only moves bits.
class PadGenerator : public StencilGenerator<PadGenerator> {
 public:
  void declare() {
    border_ = border();
    origin_ = {scalar("left"), scalar("top"), scalar("front")};
    plain_ = {scalar("first_plain"), scalar("plain_columns")};
    pixel_stride_ = scalar("pixel_stride");
    add_images();
  }

  void define() {
    Pad algorithm = pad(input(), border_, origin_, pixel_stride_, plain_, tuned::cpu::pad_chunk);
    set_output(algorithm.output);
    schedule(algorithm, get_target());
  }

 private:
  Border border_;
  std::array<Expr, 3> origin_;
  Range plain_;
  Expr pixel_stride_;
};

template <class Derived>
class TwoPassGenerator : public StencilGenerator<Derived> {
 protected:
  TapTable tap_table() {
    return {{std::begin(tuned::run_lengths), std::end(tuned::run_lengths)},
            this->scalars("runs", std::size(tuned::run_lengths)),
            this->scalar("row_taps"),
            this->scalar("row_halo"),
            this->scalar("pixel_stride"),
            this->buffer("offsets", Int(32), 1)};
  }

  void finish(TwoPass algorithm) {
    this->set_output(algorithm.output);
    schedule(algorithm, this->get_target());
  }
};

class SumGenerator : public TwoPassGenerator<SumGenerator> {
 public:
  GeneratorParam<Type> sum{"sum", Float(32)}, result{"result", Float(32)};

  [[nodiscard]] Type output_type() const override { return result; }

  void declare() {
    if (sum.value() != UInt(16)) {
      divisor_ = scalar("divisor", sum);
    } else if (result.value() == UInt(8)) {
      divisor_ = NarrowDivisor{scalar("bias", sum), reciprocal(sum)};
    }
    table_ = tap_table();
    weights_ = buffer("weights", sum, 1);
    add_images();
  }

  void define() {
    finish(
        weighted_sum(input(), table_, weights_, divisor_, result, converts_halves(get_target())));
  }

 private:
  Divisor divisor_;
  TapTable table_;
  ImageParam weights_;
};

class ExtremeGenerator : public TwoPassGenerator<ExtremeGenerator> {
 public:
  void declare() {
    smallest_ = scalar("smallest", Bool());
    table_ = tap_table();
    add_images();
  }

  void define() {
    // A GPU's registers have 32 bits, and narrower values would be masked at every step.
    const Type element = type;
    const Type lane = element.is_float() ? Int(element.bits()) : element;
    finish(extreme(input(), table_, smallest_,
                   get_target().has_gpu_feature() ? Int(std::max(element.bits(), 32)) : lane));
  }

 private:
  Expr smallest_;
  TapTable table_;
};

class MedianGenerator : public StencilGenerator<MedianGenerator> {
 public:
  GeneratorParam<bool> skips_nan{"skips_nan", false};

  void declare() {
    size_ = {scalar("width"), scalar("height"), scalar("depth")};
    pixel_stride_ = scalar("pixel_stride");
    add_images();
  }

  void define() {
    Median algorithm = median(input(), size_, pixel_stride_, skips_nan);
    set_output(algorithm.output);
    schedule(algorithm, get_target());
  }

 private:
  std::array<Expr, 3> size_;
  Expr pixel_stride_;
};

template <class Derived>
class SmallWindowGenerator : public StencilGenerator<Derived> {
 public:
  GeneratorParam<WindowShape> shape{"shape",
                                    WindowShape::box5,
                                    {{"cross5", WindowShape::cross5},
                                     {"box3", WindowShape::box3},
                                     {"box5", WindowShape::box5},
                                     {"star7", WindowShape::star7},
                                     {"separable5", WindowShape::separable5},
                                     {"median3", WindowShape::median3},
                                     {"median5", WindowShape::median5},
                                     {"gradient", WindowShape::gradient}}};

 protected:
  // The shapes that are not sums take no scalars of their own.
  SmallWeights small_weights() {
    SmallWeights weights{shape, {}, {}, {}};
    if (shape.value() == WindowShape::separable5) {
      weights.values = this->scalars("column", contract::stencil::small_window, Float(32));
      std::ranges::copy(this->scalars("row", contract::stencil::small_window),
                        std::back_inserter(weights.values));
      weights.divisor = this->scalar("reciprocal", Float(32));
      weights.none_zero = true;
    } else if (shape.value() < WindowShape::median3) {
      const Type element = this->type;
      weights.values = this->scalars("weight", contract::stencil::small_weights,
                                     element.is_float() ? element : Int(32));
      if (element.is_float()) {
        weights.divisor = this->scalar("divisor", element);
      } else {
        weights.divisor = this->reciprocal(UInt(32));
      }
    }
    weights.pixel_stride = this->scalar("pixel_stride");
    return weights;
  }
};

// A tile whose surroundings are in the input. Every weight of the shape is nonzero.
class SmallTileGenerator : public SmallWindowGenerator<SmallTileGenerator> {
 public:
  void declare() {
    weights_ = small_weights();
    weights_.none_zero = true;
    add_images();
  }

  void define() {
    SmallWindow algorithm = small_window(input(), weights_);
    set_output(algorithm.output);
    schedule(algorithm, get_target());
  }

 private:
  SmallWeights weights_{};
};

// A whole image with its border.
class SmallImageGenerator : public SmallWindowGenerator<SmallImageGenerator> {
 public:
  GeneratorParam<int> channels{"channels", 0};  // 0 for any number
  GeneratorParam<bool> aligned{"aligned", false};

  void declare() {
    border_ = border();
    kept_.clear();
    for (const std::string axis : {"x", "y", "z"}) {
      kept_.push_back({scalar("first_kept_" + axis), scalar("kept_" + axis)});
    }
    weights_ = small_weights();
    weights_.none_zero |= shape.value() == WindowShape::star7;
    if (channels > 0) weights_.pixel_stride = channels;
    add_images();
  }

  void define() {
    SmallWindow algorithm = small_window(input(), weights_, border_, kept_);
    OutputImageParam output = set_output(algorithm.output);
    const int multiple = aligned ? contract::aligned_bytes / type.value().bytes() : 1;
    output.dim(0).set_extent(input().width() / multiple * multiple);
    for (const int axis : {1, 2}) output.dim(axis).set_extent(input().dim(axis).extent());
    if (aligned) {
      for (OutputImageParam image : {OutputImageParam(input()), output}) {
        image.set_host_alignment(contract::aligned_bytes);
        for (const int axis : {1, 2}) require_stride_multiple(image, axis, multiple);
      }
      require_extent_multiple(input(), 0, multiple);
    }
    if (get_target().has_gpu_feature()) {
      schedule_cuda_with_border(algorithm, aligned, channels > 0);
    } else {
      schedule_cpu_with_border(algorithm, get_target());
    }
  }

 private:
  Border border_;
  Region kept_;
  SmallWeights weights_{};
};

}  // namespace
}  // namespace halation::generators::stencil

HALIDE_REGISTER_GENERATOR(halation::generators::stencil::PadGenerator, pad)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::SumGenerator, sum)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::ExtremeGenerator, extreme)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::MedianGenerator, median)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::SmallTileGenerator, small_tile)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::SmallImageGenerator, small_image)
