// What becomes of a tile's results: they are stored, folded, or counted into bins.
#pragma once

#include "generators/common/intrinsics.h"
#include "generators/pipeline/tile.h"

namespace halation::generators::pipeline {

// A Func whose buffers are the step's arrays. Its one update writes them.
Halide::Func declare_output(const Kernel& kernel);
// The same for a fold's partial results, or a histogram's.
Halide::Func declare_partials(const Kernel& kernel);

// Each array's element, in memory's type, from the results at one place.
Halide::Tuple elements(const Kernel& kernel, const Halide::Tuple& results,
                       const Halide::Expr& channel);
std::vector<Halide::Expr> output_coordinates(const Kernel& kernel, const Halide::Expr& x,
                                             const Halide::Expr& y, const Halide::Expr& z,
                                             const Halide::Expr& channel);

// A fold's states: one for each channel.
class Accumulators {
 public:
  explicit Accumulators(const Kernel& kernel);

  // As narrow as so many terms allow.
  [[nodiscard]] Halide::Tuple start(int64_t terms) const;
  // Joins other states, or terms, where `counts` holds.
  [[nodiscard]] Halide::Tuple joined(const Halide::Tuple& states, const Halide::Tuple& others,
                                     const Halide::Expr& counts = always()) const;
  [[nodiscard]] Halide::Expr partial(const Halide::Tuple& states,
                                     const Halide::Expr& channel) const;

  halation_program_op fold;

 private:
  const Kernel& kernel_;
};

// The part of z that a fold's or a histogram's result has.
Halide::Expr kept_part(const Kernel& kernel, const Halide::Expr& z);

// A histogram's results, as a term that is 0 where the key has no bin, and a bin in any case.
struct Binned {
  Halide::Expr term, bin;
};

int bins_of(const Kernel& kernel);
Binned binned(const Kernel& kernel, const Halide::Tuple& results);

}  // namespace halation::generators::pipeline
