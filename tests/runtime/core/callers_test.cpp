// Many callers, many calls, and fork.
#include <atomic>
#include <future>
#include <latch>
#include <thread>

#include "runtime/platform/cuda_device.h"
#include "tests/support/checks.h"
#include "tests/support/operations.h"
#include "tests/support/process.h"

namespace halation::test {
namespace {

using detail::cuda::Function;

std::vector<Numbers> take_results(const std::vector<Operation>& list) {
  std::vector<Numbers> results;
  results.reserve(list.size());
  for (const Operation& operation : list) results.push_back(operation.take_result());
  return results;
}

void run_all(const std::vector<Operation>& list, const Execution& settings) {
  for (const Operation& operation : list) operation.run(settings);
}

TEST_CASE("sixteen callers at once get the results of one thread", "[runtime]") {
  constexpr int callers = 16;
  Execution alone = execution();
  alone.threads = 1;
  std::vector<std::vector<Operation>> work;
  std::vector<std::vector<Numbers>> right;
  std::vector<Execution> settings(callers, execution());
  for (int caller = 0; caller < callers; ++caller) {
    // Some are large enough to share out, and each has data of its own.
    run_all(work.emplace_back(operations(caller % 8 == 0 ? 520 : 60 + caller, caller)), alone);
    right.push_back(take_results(work.back()));
    settings[caller].threads = 4 - (caller % 4);
    constexpr unsigned non_blocking = 1;
    if (on_gpu()) {
      Function<void**, unsigned>{"cuStreamCreate"}(&settings[caller].cuda_stream, non_blocking);
    }
  }

  std::latch start(callers);
  std::vector<std::future<void>> running;
  running.reserve(callers);
  for (int caller = 0; caller < callers; ++caller) {
    running.push_back(std::async(std::launch::async, [&, caller] {
      std::optional<detail::cuda::ContextScope> context;
      if (on_gpu()) context.emplace();
      start.arrive_and_wait();
      for (int round = 0; round < 5; ++round) run_all(work[caller], settings[caller]);
      if (on_gpu()) detail::cuda::driver().wait_for_stream(settings[caller].cuda_stream);
    }));
  }
  for (std::future<void>& caller : running) caller.get();
  for (int caller = 0; caller < callers; ++caller) {
    CAPTURE(caller);
    REQUIRE((take_results(work[caller]) == right[caller]));
  }
}

TEST_CASE("a child of fork computes, though another thread was in a call",
          "[threads][fork][mid-call]") {
  const std::vector<Operation> own = operations(400, 1);
  run_all(own, execution());
  const std::vector<Numbers> right = take_results(own);

  const std::vector<Operation> others = operations(400, 2);
  const std::jthread other([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) run_all(others, execution());
  });
  for (int child = 0; child < 10; ++child) {
    REQUIRE(in_child([&] {
              run_all(own, execution());
              return take_results(own) == right ? 42 : 1;
            }) == 42);
  }
}

TEST_CASE("a child of fork gets a status from CUDA, and goes on with the CPU", "[gpu][fork]") {
  const std::vector<float> values{1, 2};
  std::vector<float> result(2);
  halation::copy(values, result, on_cuda());
  REQUIRE(in_child([&] {
            const View from(values), to(result);
            const Execution on_gpu = on_cuda();
            result = {0, 0};
            const bool refused = halation_copy(&from, &to, &on_gpu) != HALATION_OK;
            copy(from, to);
            return refused && result == values ? 42 : 1;
          }) == 42);
}

TEST_CASE("a million calls leave nothing behind", "[endurance][memory]") {
  const std::vector<Operation> list = operations(8, 1);
  const auto call = [&](int64_t calls) {
    for (int64_t index = 0; index < calls; ++index) list[index % list.size()].run(execution());
  };
  call(10'000);
  const std::vector<Numbers> right = take_results(list);
  const Resources before = resources_in_use();
  call(1'000'000);
  const Resources after = resources_in_use();
  // The least that one kind of call could lose each time would add up to megabytes.
  CHECK(after.heap_bytes - before.heap_bytes < 256 << 10);
  CHECK(after.gpu_bytes <= before.gpu_bytes);
  CHECK(after.threads == before.threads);
  CHECK(after.open_files == before.open_files);
  REQUIRE(take_results(list) == right);
}

}  // namespace
}  // namespace halation::test
