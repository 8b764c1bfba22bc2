// Several steps of a small window on CUDA, on one channel of a whole image.
#pragma once

#include "generators/cells/deep_tiles.h"
#include "generators/stencil/image.h"

namespace halation::generators::stencil {

// Gives an output, from the input at offsets along x, y and z.
using StepFormula = std::function<Halide::Expr(const std::function<Halide::Expr(int, int, int)>&)>;

DeepTiles deep_steps(const Halide::ImageParam& input, const StepFormula& formula,
                     const Border& border, const CellShape& shape, int depth);

}  // namespace halation::generators::stencil
