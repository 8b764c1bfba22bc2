// Makes operator new fail, and the malloc that kernels call, on any thread.
#pragma once

#include <cstdint>

namespace halation::test {

class FailingAllocations {
 public:
  // While this lives, so many succeed, then `failures` fail, and the rest succeed.
  FailingAllocations(int64_t successes, int64_t failures);
  ~FailingAllocations();
  FailingAllocations(const FailingAllocations&) = delete;
  FailingAllocations& operator=(const FailingAllocations&) = delete;

  [[nodiscard]] static bool any_failed();
};

}  // namespace halation::test
