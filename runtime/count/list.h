// Counts by any attributes, in the quickest way that a sample of them suggests.
#pragma once

#include "runtime/core/call.h"
#include "runtime/count/list_columns.h"
#include "runtime/count/source.h"

namespace halation::detail::count {

// Waits for the device.
Counted count_any_attributes(Call& call, const Source& source,
                             const std::optional<ListColumns>& columns);

}  // namespace halation::detail::count
