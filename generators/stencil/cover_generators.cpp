#include "generators/common/layout.h"
#include "generators/stencil/schedule.h"

namespace halation::generators::stencil {
namespace {

using namespace Halide;

// The scalars' type, which is f32 for planes of bytes, is set with the buffers'.
class WeighGenerator : public Generator<WeighGenerator> {
 public:
  Input<int> rule{"rule"};
  Input<Expr> opaque{"opaque"};
  Input<int[6]> inside{"inside"};  // NOLINT(modernize-avoid-c-arrays): Halide's spelling
  Input<Buffer<void, 4>> pixels{"pixels"};
  Output<Buffer<void, 4>> output{"output"};

  void generate() {
    const Region box{{inside[0], inside[1]}, {inside[2], inside[3]}, {inside[4], inside[5]}};
    Cover algorithm = weigh(pixels, {rule, opaque, box}, output.type());
    output = algorithm.output;
    allow_any_strides(pixels);
    require_dense_rows(output);
    schedule(algorithm, get_target(),
             CoverBuffers{{ImageParam(pixels)}, algorithm.output.output_buffer()});
  }
};

class UnweighGenerator : public Generator<UnweighGenerator> {
 public:
  Input<int> rule{"rule"};
  Input<Expr> sum{"sum"}, gain{"gain"}, alpha_gain{"alpha_gain"};
  Input<Buffer<void, 4>> first{"first"}, second{"second"}, own{"own"};
  Output<Buffer<void, 4>> output{"output"};

  void generate() {
    Cover algorithm = unweigh(first, second, own, {rule, sum, gain, alpha_gain});
    output = algorithm.output;
    require_dense_rows(first);
    require_dense_rows(second);
    allow_any_strides(own);
    allow_any_strides(output);
    schedule(algorithm, get_target(),
             CoverBuffers{{ImageParam(own), algorithm.output.output_buffer()}, ImageParam(first)});
  }
};

}  // namespace
}  // namespace halation::generators::stencil

HALIDE_REGISTER_GENERATOR(halation::generators::stencil::WeighGenerator, weigh)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::UnweighGenerator, unweigh)
