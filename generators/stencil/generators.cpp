// The kernels that take any window by a table of taps, and those that pad or work on one element.
#include "generators/stencil/generator.h"
#include "generators/stencil/schedule.h"
#include "schedules/tuning/stencil.h"

namespace halation::generators::stencil {
namespace {

namespace tuned = tuning::stencil;

using namespace Halide;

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
class TapGenerator : public StencilGenerator<Derived> {
 protected:
  TapTable tap_table(bool has_row, const Expr& plane_step) {
    return {{std::begin(tuned::run_lengths), std::end(tuned::run_lengths)},
            this->scalars("runs", std::size(tuned::run_lengths)),
            has_row ? this->scalar("row_taps") : Expr(),
            has_row ? this->scalar("row_halo") : Expr(),
            plane_step,
            this->scalar("pixel_stride"),
            this->buffer("offsets", Int(32), 1)};
  }

  void finish(Taps algorithm) {
    this->set_output(algorithm.output);
    schedule(algorithm, this->get_target());
  }
};

// A GPU has a kernel of its own for separable windows.
class SumGenerator : public TapGenerator<SumGenerator> {
 public:
  GeneratorParam<Type> sum{"sum", Float(32)}, result{"result", Float(32)};

  [[nodiscard]] Type output_type() const override { return result; }

  void declare() {
    elements_ = summed(sum, result);
    table_ = tap_table(!on_gpu(), 1);
    weights_ = buffer("weights", sum, 1);
    add_images();
  }

  void define() { finish(weighted_sum(input(), table_, weights_, elements_)); }

 private:
  Elements elements_;
  TapTable table_;
  ImageParam weights_;
};

class LargestGenerator : public TapGenerator<LargestGenerator> {
 public:
  void declare() {
    keys_ = keys();
    table_ = tap_table(false, scalar("plane_step"));
    add_images();
  }

  void define() {
    finish(largest(input(), table_, as_keys(type, keys_, key_lane()), key_lane().min()));
  }

 private:
  Keys keys_;
  TapTable table_;
};

template <class Derived>
class ElementwiseGenerator : public StencilGenerator<Derived> {
 protected:
  void finish(Elementwise algorithm) {
    this->set_output(algorithm.output);
    schedule(algorithm, this->get_target());
  }
};

// Floats into numbers and their cover, or u64 into halves.
class SplitGenerator : public ElementwiseGenerator<SplitGenerator> {
 public:
  [[nodiscard]] Type output_type() const override { return is_float() ? type : UInt(32); }
  [[nodiscard]] int output_rank() const override { return 4; }

  void declare() {
    if (!is_float()) flip_ = scalar("flip", UInt(64));
    add_images();
  }

  void define() { finish(is_float() ? split_numbers(input()) : split_halves(input(), flip_)); }

 private:
  [[nodiscard]] bool is_float() const { return type.value().is_float(); }

  Expr flip_;
};

class JoinGenerator : public ElementwiseGenerator<JoinGenerator> {
 public:
  void declare() {
    if (type.value().is_float()) {
      scalars_ = {scalar("gain", type)};
    } else {
      scalars_ = {scalar("bias", Int(64)), scalar("divisor", Int(64)), scalar("is_signed", Bool())};
    }
    planes_ = buffer("input", type.value().is_float() ? type : Int(64), 4);
  }

  void define() {
    finish(type.value().is_float() ? join_numbers(planes_, scalars_[0])
                                   : join_halves(planes_, scalars_[0], scalars_[1], scalars_[2]));
  }

 private:
  std::vector<Expr> scalars_;
  ImageParam planes_;
};

class DifferenceGenerator : public ElementwiseGenerator<DifferenceGenerator> {
 public:
  GeneratorParam<Type> result{"result", Float(32)};

  [[nodiscard]] Type output_type() const override { return result; }

  void declare() {
    if (type.value() == UInt(64)) flip_ = scalar("flip", type);
    add_images();
    subtracted_ = buffer("subtracted", type, 3);
  }

  void define() { finish(difference(input(), subtracted_, flip_, result)); }

 private:
  Expr flip_;
  ImageParam subtracted_;
};

}  // namespace
}  // namespace halation::generators::stencil

HALIDE_REGISTER_GENERATOR(halation::generators::stencil::PadGenerator, pad)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::SumGenerator, sum)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::LargestGenerator, largest)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::SplitGenerator, split)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::JoinGenerator, join)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::DifferenceGenerator, difference)
