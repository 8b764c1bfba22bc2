// The output of a step that leaves partial results. contract/pipeline.h has their layout.
#pragma once

#include <span>

#include "generators/common/layout.h"
#include "generators/pipeline/numbers.h"
#include "generators/pipeline/tile.h"

namespace halation::generators::pipeline {

// Its one update writes them.
inline Halide::Func declare_partials(const Kernel& kernel) {
  Halide::Func partials("partials");
  partials(std::vector<Halide::Var>(3)) = Halide::undef(memory_type(kernel.result().type));
  require_dense_rows(partials.output_buffer());
  return partials;
}

// The part of z that the result has.
inline Halide::Expr kept_part(const Kernel& kernel, const Halide::Expr& z) {
  const compiler::Domain& domain = kernel.step.domain;
  Halide::Expr reduced = 1;
  for (const int axis : std::span(domain.outer).subspan(domain.kept))
    reduced *= kernel.extents.at(axis);
  return domain.kept == 0 ? 0 : z / max(reduced, 1);
}

}  // namespace halation::generators::pipeline
