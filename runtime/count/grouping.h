// Counts by attributes of which nothing is known: in hash maps on the CPU, and by sorting on CUDA.
#pragma once

#include "runtime/core/call.h"
#include "runtime/count/source.h"
#include "runtime/count/tally.h"

namespace halation::detail::count {

// The type of 64 bits that holds these attributes.
inline int key_type(const View& attribute) {
  return attribute.type == HALATION_U64 ? HALATION_U64 : HALATION_I64;
}

// Waits for the device.
CountList group_attributes(Call& call, const Source& source, const View& attribute);

}  // namespace halation::detail::count
