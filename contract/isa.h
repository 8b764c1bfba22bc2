// The instruction sets that kernels are compiled for.
#pragma once

#include <array>

namespace halation::contract {

// The CPU's levels are in rising order.
enum class Isa { baseline, avx2, avx512, cuda };
inline constexpr std::array isa_names{"baseline", "avx2", "avx512", "cuda"};

}  // namespace halation::contract
