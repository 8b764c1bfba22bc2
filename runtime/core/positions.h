// Where a mask's ones are. Its bytes are 0 or 1, and it is aligned and padded as contract/count.h
// says.
#pragma once

#include "runtime/core/launcher.h"

namespace halation::detail {

// How many i32 each of the two arrays below needs, for a mask of so many bytes.
int64_t position_counts(const Launcher& launcher, int64_t bytes);
int64_t position_room(int64_t bytes);

// On this thread. The positions count from `first`, and their number is returned.
int64_t find_positions(const Launcher& launcher, const Buffer& mask, int64_t first, void* counts,
                       void* positions);

// On CUDA. `span` is two i64: the second becomes the first, and then grows by their number.
// `positions` gets those that it has room for.
void launch_positions(const Launcher& launcher, const Buffer& mask, void* counts, void* span,
                      const Buffer& positions);

}  // namespace halation::detail
