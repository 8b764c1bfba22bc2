#include <dlfcn.h>
#include <sched.h>

#include <atomic>
#include <cfenv>
#include <filesystem>
#include <fstream>
#include <latch>
#include <thread>

#include "compiler/driver/files.h"
#include "halation/halation.hpp"
#include "runtime/platform/cpu.h"
#include "runtime/platform/processors.h"
#include "runtime/platform/thread_pool.h"
#include "tests/support/checks.h"
#include "tests/support/process.h"
#include "tests/support/random.h"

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
            // Every thread counts, and under qemu even a child of fork has a second.
            for (const auto& task : std::filesystem::directory_iterator("/proc/self/task"))
              sched_setaffinity(std::stoi(task.path().filename()), sizeof one, &one);
            return halation_default_threads();
          }) == 1);
}

int own_cpus() {
  cpu_set_t mask{};
  sched_getaffinity(0, sizeof mask, &mask);
  return CPU_COUNT(&mask);
}

// Whether the pool counts so many CPUs, and lets its threads run on all of them.
bool pool_has(int cpus) {
  std::latch meeting(2);
  int of_helper = 0;
  detail::parallel_for(2, 2, [&](int64_t, int worker) {
    if (worker > 0) of_helper = own_cpus();
    meeting.arrive_and_wait();
  });
  return of_helper == cpus &&
         halation_default_threads() == std::min(cpus, detail::cgroup_cpu_quota("/").value_or(cpus));
}

TEST_CASE("a caller that is pinned to one CPU still has the process's", "[threads][fork]") {
  const int cpus = own_cpus();
  if (cpus == 1) {
    WARN("SKIPPED: the process has one CPU");
    return;
  }
  CHECK(in_child([&] {
          bool has_all = false;
          std::jthread([&] {
            cpu_set_t one{};
            CPU_SET(sched_getcpu(), &one);
            sched_setaffinity(0, sizeof one, &one);
            has_all = pool_has(cpus);
          }).join();
          return has_all ? 42 : 1;
        }) == 42);

  constexpr int absent = 77;
  const int with_openmp = in_child([&] {
    setenv("OMP_PROC_BIND", "true", 1);
    if (dlopen("libgomp.so.1", RTLD_NOW | RTLD_LOCAL) == nullptr) return absent;
    return own_cpus() == 1 && pool_has(cpus) ? 42 : 1;
  });
  if (with_openmp == absent) {
    WARN("SKIPPED: there is no libgomp");
    return;
  }
  CHECK(with_openmp == 42);
}

TEST_CASE("a CPU with any feature hidden gets the kernels that it can run", "[threads]") {
  using detail::best_isa;
  using detail::Isa;
  using detail::X86Features;
  constexpr X86Features all{~0U, ~0U, ~0U, ~0U};
  const auto without = [&](uint32_t X86Features::* word, int bit) {
    X86Features some = all;
    some.*word &= ~(1U << bit);
    return best_isa(some);
  };
  CHECK(best_isa(all) == Isa::avx512);
  for (const int fma_movbe_popcnt_or_f16c : {12, 22, 23, 29})
    CHECK(without(&X86Features::leaf1_ecx, fma_movbe_popcnt_or_f16c) == Isa::baseline);
  for (const int bmi1_avx2_or_bmi2 : {3, 5, 8})
    CHECK(without(&X86Features::leaf7_ebx, bmi1_avx2_or_bmi2) == Isa::baseline);
  CHECK(without(&X86Features::extended_ecx, 5) == Isa::baseline);
  CHECK(without(&X86Features::saved_states, 2) == Isa::baseline);
  CHECK(without(&X86Features::saved_states, 7) == Isa::avx2);
  CHECK(without(&X86Features::leaf7_ebx, 30) == Isa::avx2);
}

// Gives the calling thread another floating-point mode while it lives.
class FloatMode {
 public:
  FloatMode(int rounding, bool flushes) {
    std::fegetenv(&before_);
    std::fesetround(rounding);
    std::fenv_t own{};
    std::fegetenv(&own);
#ifdef __x86_64__
    if (flushes) own.__mxcsr |= 0x8040;
#else
    if (flushes) own.__fpcr |= 1 << 24;
#endif
    std::fesetenv(&own);
  }
  ~FloatMode() { std::fesetenv(&before_); }
  FloatMode(const FloatMode&) = delete;
  FloatMode& operator=(const FloatMode&) = delete;

 private:
  std::fenv_t before_{};
};

TEST_CASE("the pool's threads round and flush as their caller does", "[threads]") {
  constexpr int64_t side = 2000;
  const std::vector<float> tiny(side * side, 1e-39F);
  const auto blurred = [&](int threads) {
    Execution settings = execution();
    settings.threads = threads;
    std::vector<float> result(tiny.size());
    stencil(View(tiny.data(), {side, side}), box(3), View(result.data(), {side, side}), {},
            settings);
    return std::string(reinterpret_cast<const char*>(result.data()), result.size() * sizeof(float));
  };
  const std::string plain = blurred(3);
  for (const bool flushes : {true, false}) {
    const FloatMode mode(FE_UPWARD, flushes);
    const std::string alone = blurred(1);
    if (flushes) CHECK((alone != plain));
    CHECK((blurred(3) == alone));
    std::latch meeting(3);
    std::atomic<int> alike = 0;
    detail::parallel_for(3, 3, [&](int64_t, int) {
      alike += std::fegetround() == FE_UPWARD ? 1 : 0;
      meeting.arrive_and_wait();
    });
    CHECK(alike == 3);
  }
  CHECK((blurred(3) == plain));
}

TEST_CASE("the tightest cgroup quota is found, rounded up", "[threads]") {
  const compiler::TemporaryDirectory root;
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
