// The two ends of a filter that counts each element by its alpha. The first makes planes that any
// plain filter can take, and the second makes pixels of what that gives.
// contract::stencil::CoverRule says what the planes hold.
#pragma once

#include "generators/stencil/image.h"

namespace halation::generators::stencil {

// Pixels are (channel, x, y, z), and planes (x, y, z, plane).
struct Cover : ImageVars {
  Halide::Var c{"c"};
  Halide::Expr rule;
  Halide::Func output{"covered"};
};

// Alpha is `opaque` outside `inside`.
struct Weighing {
  Halide::Expr rule, opaque;
  Halide::Region inside;
};

Cover weigh(const Halide::ImageParam& pixels, const Weighing& how, Halide::Type plane);

// `sum` is that of the weights which filtered the planes. Colours are multiplied by `gain`, or
// under the rules of differences divided by it, and alpha by `alpha_gain`.
struct Unweighing {
  Halide::Expr rule, sum, gain, alpha_gain;
};

// Only a gradient reads `second`.
Cover unweigh(const Halide::ImageParam& first, const Halide::ImageParam& second,
              const Halide::ImageParam& own, const Unweighing& how);

}  // namespace halation::generators::stencil
