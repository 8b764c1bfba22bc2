#include "tests/support/failing_allocations.h"

#include <atomic>
#include <cstdlib>
#include <new>

namespace {

std::atomic<int64_t> successes_left, failures_left;
std::atomic<bool> failed;

bool should_fail() {
  if (failures_left <= 0) return false;
  if (successes_left-- > 0) return false;
  if (failures_left-- <= 0) return false;
  failed = true;
  return true;
}

}  // namespace

namespace halation::test {

FailingAllocations::FailingAllocations(int64_t successes, int64_t failures) {
  failed = false;
  successes_left = successes;
  failures_left = failures;
}

FailingAllocations::~FailingAllocations() {
  failures_left = 0;
}

bool FailingAllocations::any_failed() {
  return failed;
}

}  // namespace halation::test

// The linker's --wrap sends the program's own calls here, and leaves the sanitizers' allocator be.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

void* __real_malloc(size_t bytes);
void* __real__Znwm(size_t bytes);
void* __real__ZnwmSt11align_val_t(size_t bytes, size_t alignment);

void* __wrap_malloc(size_t bytes) {
  return should_fail() ? nullptr : __real_malloc(bytes);
}

void* __wrap__Znwm(size_t bytes) {
  if (should_fail()) throw std::bad_alloc();
  return __real__Znwm(bytes);
}

void* __wrap__ZnwmSt11align_val_t(size_t bytes, size_t alignment) {
  if (should_fail()) throw std::bad_alloc();
  return __real__ZnwmSt11align_val_t(bytes, alignment);
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
