// Gives back what the library keeps between calls, when dlclose unloads it.
#pragma once

#include <functional>

namespace halation::detail {

// The latest runs first. None runs at exit, when other threads may still call and the CUDA driver
// may be gone.
void at_unload(std::function<void()> release);

}  // namespace halation::detail
