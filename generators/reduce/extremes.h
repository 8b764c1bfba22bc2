// The accumulators that find the largest or the least, and its index. They compare integer keys of
// their elements' own size.
#pragma once

#include "generators/reduce/accumulators.h"

namespace halation::generators::reduce {

// Only a float's magnitudes can be asked for, or by index an i64's.
Accumulator extreme(Halide::Type element, const Settings& s);
Accumulator argmax_by_position(Halide::Type element, const Settings& s);
Accumulator argmax_by_index(Halide::Type element, const Settings& s);
Accumulator locate(Halide::Type element, const Settings& s);

}  // namespace halation::generators::reduce
