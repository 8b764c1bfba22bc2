#include "generators/common/layout.h"
#include "schedules/reduce.h"

namespace halation {
namespace {

using namespace Halide;

class SumGenerator : public Generator<SumGenerator> {
 public:
  GeneratorParam<SumLayout> layout{
      "layout", SumLayout::across, {{"across", SumLayout::across}, {"along", SumLayout::along}}};
  Input<double> divisor{"divisor"};
  Input<Buffer<void, 4>> input{"input"};
  Output<Buffer<void, 3>> output{"output"};

  void generate() {
    Sum algorithm = halation::sum(input, divisor, output.type());
    output = algorithm.output;
    allow_any_strides(input);
    allow_any_strides(output);
    if (layout.value() == SumLayout::along) input.dim(3).set_stride(1);
    schedule(algorithm, get_target(), layout.value());
  }
};

}  // namespace
}  // namespace halation

HALIDE_REGISTER_GENERATOR(halation::SumGenerator, sum)
