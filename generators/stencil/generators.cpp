#include "generators/common/layout.h"
#include "runtime/core/kernel_contract.h"
#include "schedules/stencil.h"

namespace halation {
namespace {

using namespace Halide;

class TapsGenerator : public Generator<TapsGenerator> {
 public:
  GeneratorParam<Type> type{"type", Float(32)};
  Input<int> reach_x{"reach_x"};
  Input<int> reach_y{"reach_y"};
  Input<Buffer<int32_t, 2>> offsets{"offsets"};

  void configure() {
    weights_ = add_input<Buffer<>>("weights", stencil_accumulator(type), 1);
    divisor_ = add_input<Expr>("divisor", stencil_accumulator(type));
    input_ = add_input<Buffer<>>("input", type, 2);
    output_ = add_output<Buffer<>>("output", type, 2);
  }

  void generate() {
    Taps algorithm = taps(*input_, offsets, *weights_, *divisor_, reach_x, reach_y);
    *output_ = algorithm.output;
    require_dense_rows(offsets);
    offsets.dim(1).set_stride(2);
    require_dense_rows(*weights_);
    require_dense_rows(*input_);
    require_dense_rows(*output_);
    schedule(algorithm, get_target());
  }

 private:
  Input<Buffer<>>* weights_ = nullptr;
  Input<Expr>* divisor_ = nullptr;
  Input<Buffer<>>* input_ = nullptr;
  Output<Buffer<>>* output_ = nullptr;
};

// Compiled for each element size, so the fill value arrives as bits.
class PadGenerator : public Generator<PadGenerator> {
 public:
  Input<int> border{"border"};
  Input<uint64_t> fill_bits{"fill_bits"};
  Input<int> left{"left"};
  Input<int> top{"top"};
  Input<Buffer<void, 3>> input{"input"};
  Output<Buffer<void, 3>> output{"output"};

  void generate() {
    Pad algorithm = pad(input, {border, cast(input.type(), fill_bits)}, left, top);
    output = algorithm.output;
    allow_any_strides(input);
    require_dense_rows(output);
    schedule(algorithm, get_target());
  }
};

// The arguments that the two Generators of a small window share. They follow each one's own.
template <class Derived>
class SmallWindowArguments : public Generator<Derived> {
 public:
  GeneratorParam<Type> type{"type", Float(32)};

  void configure() {
    const Type accumulator = stencil_accumulator(type);
    for (int index = 0; index < contract::small_window * contract::small_window; ++index) {
      weights_.push_back(
          this->template add_input<Expr>("weight" + std::to_string(index), accumulator));
    }
    divisor_ = this->template add_input<Expr>("divisor", accumulator);
    channels_ = this->template add_input<int>("channels");
    input_ = this->template add_input<Buffer<>>("input", type, 2);
    output_ = this->template add_output<Buffer<>>("output", type, 2);
  }

 protected:
  [[nodiscard]] SmallWeights weights() const {
    SmallWeights result{{}, *divisor_, *channels_};
    for (const auto* weight : weights_) result.values.push_back(*weight);
    return result;
  }
  GeneratorInput<Buffer<>>& input() { return *input_; }
  GeneratorOutput<Buffer<>>& output() { return *output_; }

 private:
  std::vector<GeneratorInput<Expr>*> weights_;
  GeneratorInput<Expr>* divisor_ = nullptr;
  GeneratorInput<int>* channels_ = nullptr;
  GeneratorInput<Buffer<>>* input_ = nullptr;
  GeneratorOutput<Buffer<>>* output_ = nullptr;
};

// The output starts at (0, 0), and the input at negative coordinates.
class FullCrossGenerator : public SmallWindowArguments<FullCrossGenerator> {
 public:
  void generate() {
    SmallWeights window = weights();
    window.none_zero = true;
    SmallWindow algorithm = small_window(input(), window, WindowShape::cross5);
    output() = algorithm.output;
    require_dense_rows(output());
    schedule_cpu(algorithm, get_target());
  }
};

// A whole image, with its border.
class SmallWindowGenerator : public SmallWindowArguments<SmallWindowGenerator> {
 public:
  GeneratorParam<WindowShape> shape{
      "shape",
      WindowShape::box5,
      {{"cross5", WindowShape::cross5}, {"box3", WindowShape::box3}, {"box5", WindowShape::box5}}};
  GeneratorParam<bool> aligned{"aligned", false};
  Input<int> border{"border"};
  Input<uint64_t> fill_bits{"fill_bits"};
  Input<int[4]> kept{"kept"};  // left, width, top, height

  void generate() {
    const Type element = type;
    const Expr fill = reinterpret(element, cast(UInt(element.bits()), fill_bits));
    SmallWeights window = weights();
    if (aligned) window.channels = 1;
    SmallWindow algorithm = small_window(input(), window, shape, {border, fill},
                                         {{kept[0], kept[1]}, {kept[2], kept[3]}});
    output() = algorithm.output;
    require_dense_rows(input());
    require_dense_rows(output());
    output().dim(0).set_extent(aligned ? input().width() / contract::quad * contract::quad
                                       : input().width());
    output().dim(1).set_extent(input().height());
    if (aligned) {
      require_stride_multiple(input(), 1, contract::quad);
      require_stride_multiple(output(), 1, contract::quad);
      require_extent_multiple(input(), 0, contract::quad);
      schedule_cuda_aligned(algorithm);
    } else {
      schedule_cuda(algorithm);
    }
  }
};

}  // namespace
}  // namespace halation

HALIDE_REGISTER_GENERATOR(halation::TapsGenerator, taps)
HALIDE_REGISTER_GENERATOR(halation::PadGenerator, pad)
HALIDE_REGISTER_GENERATOR(halation::SmallWindowGenerator, small_window)
HALIDE_REGISTER_GENERATOR(halation::FullCrossGenerator, full_cross)
