#pragma once

#include <Halide.h>

namespace halation::generators {

inline Halide::Func in_shared_memory(Halide::Func values, const Halide::LoopLevel& block) {
  return values.compute_at(block).store_in(Halide::MemoryType::GPUShared);
}

}  // namespace halation::generators
