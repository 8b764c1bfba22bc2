#include "runtime/core/cpu.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <string>

namespace halation::detail {
namespace {

// cgroup v2 keeps "quota period" in one file, and v1 in two. No limit reads "max" or -1.
std::optional<int> quota_in(const std::filesystem::path& directory) {
  int64_t quota = 0;
  int64_t period = 0;
  if (!(std::ifstream(directory / "cpu.max") >> quota >> period)) {
    std::ifstream(directory / "cpu.cfs_quota_us") >> quota;
    std::ifstream(directory / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>(ceil_div(quota, period));
}

}  // namespace

Isa best_isa() {
#ifdef __x86_64__
  // Not kept in a static, whose guard a fork could leave held.
  __builtin_cpu_init();
  // Every CPU with these two also has the F16C that the kernels are compiled for.
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return Isa::baseline;
  const bool skylake = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512cd") &&
                       __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                       __builtin_cpu_supports("avx512dq");
  return skylake ? Isa::avx512 : Isa::avx2;
#else
  return Isa::baseline;
#endif
}

std::optional<int> cgroup_cpu_quota(const std::filesystem::path& root) {
  std::optional<int> tightest;
  std::ifstream memberships(root / "proc/self/cgroup");
  // Lines are "id:controllers:path", and v2's has no controllers.
  for (std::string id, controllers, path; std::getline(memberships, id, ':') &&
                                          std::getline(memberships, controllers, ':') &&
                                          std::getline(memberships, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) {
      continue;
    }
    // A container may see its own group as the root, so every level of the path is tried.
    std::filesystem::path directory = root / "sys/fs/cgroup" / controllers;
    for (const auto& level : std::filesystem::path(path)) {
      directory /= level.relative_path();
      if (const auto quota = quota_in(directory)) {
        tightest = std::min(*quota, tightest.value_or(*quota));
      }
    }
  }
  return tightest;
}

int usable_cpus() {
  std::array<cpu_set_t, 8> mask{};  // 8,192 CPUs
  sched_getaffinity(0, sizeof mask, mask.data());
  const int allowed = std::max(1, CPU_COUNT_S(sizeof mask, mask.data()));
  return std::min(allowed, cgroup_cpu_quota("/").value_or(allowed));
}

}  // namespace halation::detail
