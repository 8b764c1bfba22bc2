#include "compiler/driver/processes.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <list>
#include <thread>

namespace halation::compiler {
namespace {

namespace fs = std::filesystem;

std::vector<char*> c_strings(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// It leads a process group, and has the log's folder for its temporary files, so that its own
// children and their files go with it.
pid_t spawn(const Command& command, const fs::path& log) {
  std::vector<std::string> environment{"TMPDIR=" + log.parent_path().string()};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with("TMPDIR=")) environment.emplace_back(*entry);
  }
  const std::vector<char*> words = c_strings(command), variables = c_strings(environment);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                   S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  // The caller's thread may block signals, as a pool's does.
  sigset_t unblocked;
  sigemptyset(&unblocked);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &unblocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

  pid_t child = 0;
  const int error =
      posix_spawnp(&child, words[0], &files, &attributes, words.data(), variables.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error == 0) return child;
  const char* const where = command[0].starts_with('/') ? "" : " on the PATH";
  throw std::system_error(error, std::generic_category(),
                          "compiling a pipeline needs " + command[0] + where);
}

class Process {
 public:
  Process(const Command& command, fs::path log)
      : log_(std::move(log)), child_(spawn(command, log_)) {}
  ~Process() {
    if (child_ == 0) return;
    kill(-child_, SIGKILL);
    waitpid(child_, nullptr, 0);
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  // Only our own child is waited for, as the program may have others.
  bool has_ended() {
    int status = 0;
    if (waitpid(child_, &status, WNOHANG) == 0) return false;
    child_ = 0;
    if (status == 0) return true;
    throw ProcessFailure(read_file(log_) +
                         (WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : ""));
  }

 private:
  fs::path log_;
  pid_t child_;
};

}  // namespace

void require_time(const Limits& limits) {
  if (Clock::now() > limits.deadline || (limits.should_stop && limits.should_stop()))
    throw Stopped();
}

void run_in_subprocesses(const std::vector<Command>& commands, const TemporaryDirectory& folder,
                         const Limits& limits) {
  std::list<Process> running;
  for (size_t next = 0; next < commands.size() || !running.empty();) {
    require_time(limits);
    if (next < commands.size() && std::ssize(running) < std::max(limits.processes, 1)) {
      running.emplace_back(commands[next], folder.path() / (std::to_string(next) + ".log"));
      ++next;
      continue;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    running.remove_if([](Process& process) { return process.has_ended(); });
  }
}

}  // namespace halation::compiler
