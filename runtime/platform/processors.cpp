#include "runtime/platform/processors.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#include "runtime/core/view.h"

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

// Asking an OpenMP runtime for its places may start it, so that is done only where it binds
// threads.
bool openmp_binds_threads() {
  return std::ranges::any_of(
      std::array{"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"},
      [](const char* variable) { return std::getenv(variable) != nullptr; });
}

// By file name, since one that a Python module loaded is not among the global symbols.
std::vector<std::string> openmp_libraries() {
  // Nothing may be thrown, or opened, inside the loader's lock.
  using Found = std::array<const char*, 16>;
  Found found{};
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t /*size*/, void* data) {
        Found& paths = *static_cast<Found*>(data);
        const std::string_view path = object->dlpi_name;
        const std::string_view name = path.substr(path.rfind('/') + 1);
        auto* const free = std::ranges::find(paths, nullptr);
        if (free != paths.end() && (name.starts_with("libgomp") || name.starts_with("libomp") ||
                                    name.starts_with("libiomp"))) {
          *free = object->dlpi_name;
        }
        return 0;
      },
      static_cast<void*>(&found));
  return {found.begin(), std::ranges::find(found, nullptr)};
}

}  // namespace

CpuSet CpuSet::of_process() {
  CpuSet all;
  all.add_thread(0);
  std::error_code no_proc;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", no_proc))
    all.add_thread(std::stoi(task.path().filename()));
  if (!openmp_binds_threads()) return all;
  for (const std::string& path : openmp_libraries()) {
    void* const library = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) continue;
    all.add_openmp_places(library);
    dlclose(library);
  }
  return all;
}

void CpuSet::add_thread(pid_t thread) {
  CpuSet own;
  sched_getaffinity(thread, sizeof mask_, own.mask_.data());
  CPU_OR_S(sizeof mask_, mask_.data(), mask_.data(), own.mask_.data());
}

void CpuSet::add_openmp_places(void* library) {
  auto* const places = reinterpret_cast<int (*)()>(dlsym(library, "omp_get_num_places"));
  auto* const size = reinterpret_cast<int (*)(int)>(dlsym(library, "omp_get_place_num_procs"));
  auto* const list =
      reinterpret_cast<void (*)(int, int*)>(dlsym(library, "omp_get_place_proc_ids"));
  if (places == nullptr || size == nullptr || list == nullptr) return;
  for (int place = 0; place < places(); ++place) {
    std::vector<int> cpus(size(place));
    list(place, cpus.data());
    for (const int cpu : cpus) CPU_SET_S(cpu, sizeof mask_, mask_.data());
  }
}

int CpuSet::count() const {
  return CPU_COUNT_S(sizeof mask_, mask_.data());
}

void CpuSet::adopt() const {
  sched_setaffinity(0, sizeof mask_, mask_.data());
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
  const int allowed = std::max(1, CpuSet::of_process().count());
  return std::min(allowed, cgroup_cpu_quota("/").value_or(allowed));
}

}  // namespace halation::detail
