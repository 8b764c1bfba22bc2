// The CPUs that this process may use.
#pragma once

#include <sched.h>

#include <array>
#include <filesystem>
#include <optional>

namespace halation::detail {

class CpuSet {
 public:
  // Affinity belongs to threads, and the caller's may be pinned to one CPU: OpenMP does that to the
  // main thread before main() starts. So these are the CPUs of all threads, and of OpenMP's places.
  static CpuSet of_process();

  [[nodiscard]] int count() const;
  // Lets the calling thread run on all of them, and on no other.
  void adopt() const;

 private:
  void add_thread(pid_t thread);
  void add_openmp_places(void* library);

  std::array<cpu_set_t, 8> mask_{};  // 8,192 CPUs
};

// The tightest CPU quota of the process's cgroups and their parents, in whole CPUs, rounded up.
// `root` is where /proc and /sys are.
std::optional<int> cgroup_cpu_quota(const std::filesystem::path& root);

// The process's CPUs, or the quota if that is fewer.
int usable_cpus();

}  // namespace halation::detail
