// The one pool that every family shares. Many threads may use it at once, and it survives fork.
#pragma once

#include <cstdint>
#include <functional>

#include "halation/core.h"

namespace halation::detail {

inline constexpr int max_threads = HALATION_MAX_THREADS;

// usable_cpus(), as of the first call in this process.
int default_threads();

// Runs task(index, worker) for each index below `count`, on at most `threads` threads, of which the
// caller is one. `worker` is below `threads`, and no two running tasks of a call share it. The
// first exception that a task throws is rethrown.
void parallel_for(int64_t count, int threads, const std::function<void(int64_t, int)>& task);

}  // namespace halation::detail
