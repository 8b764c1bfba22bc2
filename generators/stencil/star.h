// A volume's seven-point star, centred, on the whole of it and with its border.
#pragma once

#include "generators/stencil/elements.h"
#include "generators/stencil/steps.h"

namespace halation::generators::stencil {

struct Star : ImageVars {
  Halide::Func image{"image"};
  // The same, for the taps in the output's own column, which need no border along x.
  Halide::Func column{"column_image"};
  Halide::Func value{"value"}, output{"filtered"};
};

// The weights are for z - 1, y - 1, x - 1, the centre, x + 1, y + 1 and z + 1, and none is zero.
StepFormula star_sum(const std::vector<Halide::Expr>& weights, const std::string& fma);

// Outputs outside `kept` get the fill value.
Star star(const Halide::ImageParam& input, const StepFormula& sum, const Elements& elements,
          const Halide::Expr& pixel_stride, const Border& border, const Halide::Region& kept);

}  // namespace halation::generators::stencil
