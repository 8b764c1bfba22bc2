// This program also has a Halide runtime of its own, under Halide's names.
#include <HalideRuntime.h>

#include <atomic>
#include <latch>

#include "tests/support/checks.h"
#include "tests/support/operations.h"

namespace halation::test {
namespace {

std::atomic<int> errors, allocations, loops, tasks;

TEST_CASE("an application's own Halide runtime keeps its handlers and threads", "[threads]") {
  halide_set_error_handler([](void*, const char*) { ++errors; });
  halide_set_custom_malloc([](void* context, size_t bytes) {
    ++allocations;
    return halide_default_malloc(context, bytes);
  });
  halide_set_custom_do_par_for(
      [](void* context, halide_task_t task, int min, int size, uint8_t* closure) {
        ++loops;
        return halide_default_do_par_for(context, task, min, size, closure);
      });
  halide_set_custom_do_task([](void* context, halide_task_t task, int index, uint8_t* closure) {
    ++tasks;
    return halide_default_do_task(context, task, index, closure);
  });
  halide_set_num_threads(5);

  for (const Operation& operation : operations(600, 1)) operation.run(execution());
  REQUIRE(errors + allocations + loops + tasks == 0);

  halide_error(nullptr, "the application's");
  halide_free(nullptr, halide_malloc(nullptr, 8));
  std::latch meeting(5);
  const auto meet = [](void* latch, int, uint8_t*) {
    static_cast<std::latch*>(latch)->arrive_and_wait();
    return 0;
  };
  REQUIRE(halide_do_par_for(&meeting, meet, 0, 5, nullptr) == 0);
  REQUIRE(std::vector<int>{errors, allocations, loops, tasks} == std::vector{1, 1, 1, 5});
  halide_shutdown_thread_pool();
}

}  // namespace
}  // namespace halation::test
