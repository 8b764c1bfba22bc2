#include <sched.h>

#include <atomic>
#include <fstream>
#include <latch>
#include <thread>

#include "halation/halation.hpp"
#include "runtime/core/cpu.h"
#include "runtime/core/thread_pool.h"
#include "tests/support/checks.h"
#include "tests/support/process.h"
#include "tests/support/random.h"
#include "tests/support/temporary_directory.h"

namespace halation::test {
namespace {

// Returns only if three tasks run at the same moment.
void meet_on_three_threads() {
  std::latch meeting(3);
  detail::parallel_for(3, 3, [&](int64_t, int) { meeting.arrive_and_wait(); });
}

TEST_CASE("the pool has threads again in a child of fork", "[threads][fork]") {
  meet_on_three_threads();
  REQUIRE(in_child([] {
            meet_on_three_threads();
            return 42;
          }) == 42);
  meet_on_three_threads();
}

TEST_CASE("the default thread count follows the affinity mask", "[threads]") {
  REQUIRE(in_child([] {
            cpu_set_t one{};
            CPU_SET(sched_getcpu(), &one);
            sched_setaffinity(0, sizeof one, &one);
            return halation_default_threads();
          }) == 1);
}

TEST_CASE("the tightest cgroup quota is found, rounded up", "[threads]") {
  const TemporaryDirectory root;
  SECTION("version 2") {
    root.write("proc/self/cgroup", "0::/jobs/ours\n");
    root.write("sys/fs/cgroup/jobs/ours/cpu.max", "max 100000\n");
    REQUIRE_FALSE(detail::cgroup_cpu_quota(root.path()));
    root.write("sys/fs/cgroup/jobs/cpu.max", "250000 100000\n");
    root.write("sys/fs/cgroup/cpu.max", "800000 100000\n");
    REQUIRE(detail::cgroup_cpu_quota(root.path()) == 3);
  }
  SECTION("version 1") {
    root.write("proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/ours\n");
    root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "200000\n");
    root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    REQUIRE(detail::cgroup_cpu_quota(root.path()) == 2);
  }
}

TEST_CASE("a task's exception reaches the caller, and the pool goes on", "[threads]") {
  REQUIRE_THROWS_AS(detail::parallel_for(100, 3,
                                         [](int64_t index, int) {
                                           if (index == 70) throw std::range_error("70");
                                         }),
                    std::range_error);
  std::atomic<int64_t> sum = 0;
  detail::parallel_for(1000, 3, [&](int64_t index, int) { sum += index; });
  REQUIRE(sum == 499'500);
}

// A stencil, its column sums, and the product of the two.
std::vector<float> chain(const std::vector<float>& pixels, int64_t side, int threads) {
  Execution settings = execution();
  settings.device = backend.device;
  settings.threads = threads;
  std::vector<float> filtered(pixels.size());
  std::vector<float> sums(side);
  std::vector<float> result(side);
  const View matrix(filtered.data(), {side, side});
  stencil(View(pixels.data(), {side, side}), laplace4(), matrix, {}, settings);
  reduce(matrix, sums, {HALATION_REDUCE_SUM, {0}}, settings);
  addmv(View(sums), matrix, sums, result, {}, settings);
  return result;
}

TEST_CASE("results are the same bits at any thread count, and from many callers", "[runtime]") {
  constexpr int64_t side = 900;
  const Numbers values = Random(1).tensor({side, side}, HALATION_F32).values;
  const std::vector<float> pixels(values.begin(), values.end());
  std::vector<std::vector<float>> results(8);
  {
    std::vector<std::jthread> callers;
    callers.reserve(results.size());
    for (int caller = 0; caller < std::ssize(results); ++caller) {
      callers.emplace_back([&, caller] { results[caller] = chain(pixels, side, caller + 1); });
    }
  }
  const std::vector<float> alone = chain(pixels, side, 1);
  REQUIRE(std::ranges::count(results, alone) == std::ssize(results));
}

}  // namespace
}  // namespace halation::test
