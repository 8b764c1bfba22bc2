// From a reduction's last state to the stored result: output(i) = alpha * value(i) + beta *
// previous(i).
//
// Every buffer holds the bits of 64-bit fields. A real result is f64. An integer one is the exact
// value, rounded to nearest with ties to even, and saturated; its alpha and beta are whole.
#pragma once

#include "generators/reduce/accumulators.h"

namespace halation::generators::reduce {

struct EpilogueSettings {
  Halide::Expr state, result;   // a LastState and a Result of contract/reduce.h
  Halide::Expr flags, divisor;  // which for moments is what their count is lessened by
  Halide::Expr alpha, beta;
};

struct Epilogue {
  Halide::Var i{"i"};
  EpilogueSettings settings;
  Halide::Func output{"finished"};
};

Epilogue epilogue(const std::vector<Halide::ImageParam>& fields, const Halide::ImageParam& previous,
                  const EpilogueSettings& settings);

}  // namespace halation::generators::reduce
