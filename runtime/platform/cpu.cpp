#include "runtime/platform/cpu.h"

#include <atomic>
#include <initializer_list>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace halation::detail {
namespace {

constexpr uint32_t bits(std::initializer_list<int> positions) {
  uint32_t all = 0;
  for (const int position : positions) all |= 1U << position;
  return all;
}

// Halide compiles AVX2 for Haswell, so LLVM may use any of that CPU's instructions. A hypervisor
// can hide each of them alone.
constexpr X86Features haswell{
    .leaf1_ecx =
        bits({0, 9, 12, 19, 20, 22, 23, 28, 29}),  // SSE3 to 4.2, FMA, MOVBE, POPCNT, AVX, F16C
    .leaf7_ebx = bits({3, 5, 8}),                  // BMI1, AVX2, BMI2
    .extended_ecx = bits({0, 5}),                  // LAHF, LZCNT
    .saved_states = bits({1, 2})};
// AVX-512's F, DQ, CD, BW and VL.
constexpr X86Features skylake{.leaf7_ebx = bits({16, 17, 28, 30, 31}),
                              .saved_states = bits({5, 6, 7})};

bool includes(const X86Features& all, const X86Features& some) {
  return ((some.leaf1_ecx & ~all.leaf1_ecx) | (some.leaf7_ebx & ~all.leaf7_ebx) |
          (some.extended_ecx & ~all.extended_ecx) | (some.saved_states & ~all.saved_states)) == 0;
}

X86Features own_features() {
  X86Features features;
#ifdef __x86_64__
  unsigned unused = 0;
  __get_cpuid(1, &unused, &unused, &features.leaf1_ecx, &unused);
  __get_cpuid_count(7, 0, &unused, &features.leaf7_ebx, &unused, &unused);
  __get_cpuid(0x80000001, &unused, &unused, &features.extended_ecx, &unused);
  if ((features.leaf1_ecx & bit_OSXSAVE) != 0)
    __asm__ volatile("xgetbv" : "=a"(features.saved_states), "=d"(unused) : "c"(0));
#endif
  return features;
}

}  // namespace

Isa best_isa(const X86Features& features) {
  if (!includes(features, haswell)) return Isa::baseline;
  return includes(features, skylake) ? Isa::avx512 : Isa::avx2;
}

Isa best_isa() {
  // CPUID traps in a virtual machine, so it is kept. This has no guard that a fork could leave
  // held.
  static constinit std::atomic<int> known = -1;
  if (known < 0) known = static_cast<int>(best_isa(own_features()));
  return static_cast<Isa>(known.load());
}

}  // namespace halation::detail
