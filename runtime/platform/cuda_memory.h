// Scratch on the GPU, for calls that were given no workspace.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace halation::detail {

using OwnedMemory = std::unique_ptr<void, std::function<void(void*)>>;

namespace cuda {

// On the current context's GPU, for work in this stream. It may be dropped while that work is still
// queued.
OwnedMemory allocate(size_t bytes, void* stream);

}  // namespace cuda
}  // namespace halation::detail
