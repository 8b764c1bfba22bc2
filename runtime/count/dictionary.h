// Gives each of a few scattered attributes a bin, so that CUDA can count them as it does dense
// ones.
#pragma once

#include <optional>
#include <span>

#include "runtime/core/call.h"
#include "runtime/count/source.h"
#include "runtime/count/tally.h"

namespace halation::detail::count {

// The counts, if every selected event has an attribute that is in the sample, and there are few
// enough of those. Waits for the device.
std::optional<CountList> count_sampled(Call& call, const Source& source, const View& attribute,
                                       std::span<const int64_t> sample);

}  // namespace halation::detail::count
