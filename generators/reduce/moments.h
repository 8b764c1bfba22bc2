// The accumulators of a variance. Their fields are a pivot, a count, the sum of the deviations from
// that pivot, and the sum of their squares, all in f64.
//
// The pivot is the first number that a lane meets, so however far the values lie from 0, the sums
// are of their spread alone. A pass ends by moving it to the mean. Integers of up to 16 bits need
// none until then, since their sums are exact.
#pragma once

#include "generators/reduce/accumulators.h"

namespace halation::generators::reduce {

Accumulator moments(Halide::Type element, const Settings& s);
Accumulator joined_moments();
// The divisor of the settings is the ddof.
Accumulator whole_variance(Halide::Type element, const Settings& s);

// Of the last fields. It is NaN where no more than `ddof` numbers were counted.
Halide::Expr variance(const Halide::Tuple& fields, const Halide::Expr& ddof);

}  // namespace halation::generators::reduce
