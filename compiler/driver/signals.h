// Lets Ctrl-C wait until the compiler's files and processes are gone.
#pragma once

#include <exception>

namespace halation::compiler {

// While any of these lives, SIGINT, SIGTERM and SIGHUP are only noted. When the last one ends, the
// caller's handlers are back, and such a signal takes its usual effect.
class DeferredSignals {
 public:
  DeferredSignals();
  ~DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;

  static void throw_if_any();
};

}  // namespace halation::compiler
