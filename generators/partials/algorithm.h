// What finishes a pipeline's reductions. It is compiled once, into the runtime.
#pragma once

#include <Halide.h>

namespace halation::generators::partials {

// From [planes, slots, width] to [planes, groups, width], whose elements are counted as one axis.
struct Join {
  Halide::Var element{"element"};
  Halide::RDom item;
  Halide::Func joined{"joined"}, output{"output"};
};

// `op` is a halation_program_op. With no `slots`, each result is its identity.
Join join(const Halide::ImageParam& partials, const Halide::Expr& op, const Halide::Expr& slots,
          const Halide::Expr& groups);

}  // namespace halation::generators::partials
