// Where this run of the tests computes: one CPU level, or CUDA.
#pragma once

#include "halation/core.hpp"

namespace halation::test {

struct Backend {
  halation_device device = HALATION_CPU;
  halation_isa isa = HALATION_ISA_BEST;
};

// Set by main().
inline Backend backend;

inline bool on_gpu() {
  return backend.device == HALATION_CUDA;
}

// Three threads, so that work is split unevenly, and on any machine.
inline Execution execution() {
  Execution settings;
  settings.isa = backend.isa;
  settings.threads = 3;
  return settings;
}

}  // namespace halation::test
