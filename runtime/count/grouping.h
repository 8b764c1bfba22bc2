// Counts by attributes of which nothing is known: by sorting, which the CPU leaves until its
// hash maps are full.
#pragma once

#include "runtime/core/call.h"
#include "runtime/count/list_columns.h"
#include "runtime/count/source.h"

namespace halation::detail::count {

// The type of 64 bits that holds these attributes.
inline int key_type(const View& attribute) {
  return attribute.type == HALATION_U64 ? HALATION_U64 : HALATION_I64;
}

// Waits for the device.
Counted group_attributes(Call& call, const Source& source, const View& attribute,
                         const std::optional<ListColumns>& columns);

}  // namespace halation::detail::count
