// Work in other processes: the system's tools, and Halide, which may abort.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace halation::compiler {

using Clock = std::chrono::steady_clock;

struct OutOfTime : std::exception {};

// A process failed. The message is what it printed.
struct ProcessFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Each task has a process of its own, and as many run at once as there are CPUs. `folder` takes
// what they print.
void run_apart(const std::vector<std::function<void()>>& tasks, const std::filesystem::path& folder,
               Clock::time_point deadline);

// For such a task to end with. No shell reads the words.
[[noreturn]] void become(const std::vector<std::string>& command);

// A folder that is gone when this is. Meanwhile a signal such as Ctrl-C only makes run_apart()
// throw, and takes its usual effect once the last such folder is gone.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(
      const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace halation::compiler
