// Gives each of a few scattered attributes a bin, so that CUDA can count them as it does dense
// ones.
#pragma once

#include <optional>

#include "runtime/core/call.h"
#include "runtime/count/source.h"
#include "runtime/count/tally.h"

namespace halation::detail {

// The counts, in its order, if every selected event has one of the `expected` attributes and there
// are few enough of those. Waits for the device.
std::optional<CountList> count_expected(Call& call, const CountSource& source,
                                        const CountList& expected);

}  // namespace halation::detail
