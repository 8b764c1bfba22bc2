// The instruction sets that this machine's CPUs run.
#pragma once

#include <cstdint>

#include "runtime/core/kernel.h"

namespace halation::detail {

Isa best_isa();

// What CPUID says, by leaf and register, and the register states that the system saves.
struct X86Features {
  uint32_t leaf1_ecx = 0, leaf7_ebx = 0, extended_ecx = 0, saved_states = 0;
};

Isa best_isa(const X86Features& features);

}  // namespace halation::detail
