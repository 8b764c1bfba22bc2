// Counts by any attributes, in the quickest way that a sample of them suggests.
#pragma once

#include "runtime/core/call.h"
#include "runtime/count/source.h"
#include "runtime/count/tally.h"

namespace halation::detail::count {

// Waits for the device.
CountList count_any_attributes(Call& call, const Source& source);

}  // namespace halation::detail::count
