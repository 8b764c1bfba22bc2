// Lets Ctrl-C wait until the compiler's files and processes are gone.
#pragma once

#include "halation/compiler.hpp"

namespace halation::apps {

// While any of these lives, SIGINT, SIGTERM and SIGHUP are only noted. When the last one ends, the
// caller's handlers are back, and such a signal takes its usual effect.
class DeferredSignals {
 public:
  DeferredSignals();
  ~DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;

  // They end a compile once such a signal has come.
  [[nodiscard]] compiler::Limits limits(
      compiler::Clock::time_point deadline = compiler::Clock::time_point::max()) const;
};

}  // namespace halation::apps
