// Where this run of the tests computes: one CPU level, or CUDA.
#pragma once

#include <cstdlib>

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

// Where this is set, pipelines are compiled for CUDA and not run, so that a bundle can carry them.
inline bool only_compiles() {
  return std::getenv("HALATION_TEST_ONLY_COMPILES") != nullptr;
}

// Where this is set, the stand-in driver checks each launch against a card's limits, and runs none.
inline bool is_idle() {
  return std::getenv("HALATION_TEST_IDLE_GPUS") != nullptr;
}

// Three threads, so that work is split unevenly, and on any machine.
inline Execution execution() {
  Execution settings;
  settings.isa = backend.isa;
  settings.threads = 3;
  return settings;
}

}  // namespace halation::test
