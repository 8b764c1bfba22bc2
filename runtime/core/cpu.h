// What this machine's CPUs offer the process.
#pragma once

#include <filesystem>
#include <optional>

#include "runtime/core/kernel.h"

namespace halation::detail {

Isa best_isa();

// The tightest CPU quota of the process's cgroups and their parents, in whole CPUs, rounded up.
// `root` is where /proc and /sys are.
std::optional<int> cgroup_cpu_quota(const std::filesystem::path& root);

// The CPUs in the calling thread's affinity mask, or the quota if that is fewer.
int usable_cpus();

}  // namespace halation::detail
