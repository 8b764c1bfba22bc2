// From a fold's last state to the stored result: output(i) = alpha * value(i) + beta * previous(i).
//
// Every buffer holds the bits of 64-bit words. A real result is f64. An integer one is the exact
// value, rounded to nearest with ties to even, and saturated; its alpha and beta are whole.
#pragma once

#include "generators/reduce/accumulators.h"

namespace halation {

struct FinishSettings {
  Halide::Expr state, result;  // a LastState and a Result of contract/reduce.h
  Halide::Expr flags, divisor, alpha, beta;
};

struct FinishReduction {
  Halide::Var i{"i"};
  FinishSettings settings;
  Halide::Func output{"finished"};
};

FinishReduction finish_reduction(const std::vector<Halide::ImageParam>& words,
                                 const Halide::ImageParam& previous,
                                 const FinishSettings& settings);

}  // namespace halation
