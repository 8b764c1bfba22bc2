// Hides from Halide how an index comes about. Its own bounds for such a formula can take it hours
// to work with, and leave it unsure of a tile's size.
#pragma once

#include <Halide.h>

#include "compiler/ir/range.h"

namespace halation::generators::pipeline {

// An integer as an i32, of which Halide knows the range alone.
Halide::Expr promised(const Halide::Expr& value, const compiler::Range& range);

// A pipeline with such values needs this, which uncovers them once its loops are laid out.
void keep_promises(Halide::Pipeline pipeline);

}  // namespace halation::generators::pipeline
