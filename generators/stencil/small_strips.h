// A small window on a GPU, with its border. A thread loads all that its strip of outputs reads, and
// only one whose loads leave the input works out where they go.
#pragma once

#include "generators/stencil/strip_formula.h"

namespace halation::generators::stencil {

struct SmallStrips : ImageVars {
  Halide::Var slot{"slot"}, row{"row"}, strip{"strip"}, band{"band"};
  Halide::Func held{"held"}, output{"filtered"};
  // A slot and a row, for each update of `held`. The slots of some are loaded together.
  std::vector<std::pair<Halide::RDom, bool>> loads;
  Halide::RDom over_output;  // a slot, a strip and a band in a block, and the block along x and y
};

// `words` is the input as u32, where the shape has them, several to an access. The input and output
// are then as wide as each other, and hold whole strips.
SmallStrips small_strips(const Halide::ImageParam& input, const Halide::ImageParam& words,
                         const StripFormula& formula, const Placement& placement);

}  // namespace halation::generators::stencil
