// The kernels of a filter by the Fourier transform.
#include "generators/stencil/generator.h"
#include "generators/stencil/schedule.h"

namespace halation::generators::stencil {
namespace {

using namespace Halide;

template <class Derived>
class PatchStepGenerator : public StencilGenerator<Derived> {
 public:
  [[nodiscard]] int output_rank() const override { return 4; }

 protected:
  [[nodiscard]] int lanes() const { return this->natural_vector_size(this->type); }

  void finish(PatchStep algorithm) {
    this->set_output(algorithm.output);
    schedule_cpu(algorithm);
  }
};

class ButterfliesGenerator : public PatchStepGenerator<ButterfliesGenerator> {
 public:
  GeneratorParam<int> radix{"radix", 8};
  GeneratorParam<bool> is_inverse{"is_inverse", false};

  void declare() {
    span_ = scalar("span");
    roots_ = buffer("roots", type, 2);
  }

  void define() { finish(butterflies(roots_, radix, span_, is_inverse, lanes())); }

 private:
  Expr span_;
  ImageParam roots_;
};

class TimesSpectrumGenerator : public PatchStepGenerator<TimesSpectrumGenerator> {
 public:
  void declare() { spectrum_ = buffer("spectrum", type, 4); }

  void define() { finish(times_spectrum(spectrum_, lanes())); }

 private:
  ImageParam spectrum_;
};

class MagnitudesGenerator : public StencilGenerator<MagnitudesGenerator> {
 public:
  [[nodiscard]] int output_rank() const override { return 1; }

  void declare() { add_images(); }

  void define() {
    Magnitudes algorithm = magnitudes(input(), 2 * natural_vector_size(type));
    set_output(algorithm.output);
    schedule_cpu(algorithm);
  }
};

class WholeQuotientsGenerator : public StencilGenerator<WholeQuotientsGenerator> {
 public:
  void declare() {
    divisor_ = scalar("divisor", type);
    add_images();
  }

  void define() {
    Elementwise algorithm = whole_quotients(input(), divisor_);
    set_output(algorithm.output);
    schedule_cpu(algorithm, get_target());
  }

 private:
  Expr divisor_;
};

}  // namespace
}  // namespace halation::generators::stencil

HALIDE_REGISTER_GENERATOR(halation::generators::stencil::ButterfliesGenerator, butterflies)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::TimesSpectrumGenerator, times_spectrum)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::MagnitudesGenerator, magnitudes)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::WholeQuotientsGenerator, whole_quotients)
