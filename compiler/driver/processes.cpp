#include "compiler/driver/processes.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <fstream>
#include <iostream>
#include <map>
#include <mutex>
#include <sstream>
#include <thread>

#include "halation/core.h"

namespace halation::compiler {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_with_errno(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

constexpr std::array stopping_signals{SIGINT, SIGTERM, SIGHUP};

struct Stopped : std::exception {};

std::atomic<int> pending_signal = 0;

extern "C" void note_signal(int signal) {
  pending_signal = signal;
}

// `change` is 1 for each folder that is made, and -1 for each that is gone.
void count_folders(int change) {
  static std::mutex mutex;
  static int folders = 0;
  static std::array<struct sigaction, stopping_signals.size()> usual{};
  const std::scoped_lock lock(mutex);
  folders += change;
  if (folders != (change > 0 ? 1 : 0)) return;
  struct sigaction noting{};
  noting.sa_handler = note_signal;
  noting.sa_flags = SA_RESTART;
  for (size_t index = 0; const int signal : stopping_signals) {
    struct sigaction& own = usual.at(index++);
    if (change > 0) sigaction(signal, nullptr, &own);
    if (own.sa_handler != SIG_IGN) sigaction(signal, change > 0 ? &noting : &own, nullptr);
  }
  if (const int signal = change < 0 ? pending_signal.exchange(0) : 0)
    static_cast<void>(std::raise(signal));
}

[[noreturn]] void be_child(const std::function<void()>& task, const fs::path& log) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // So that the tools' own children, and their files, go with it.
  setpgid(0, 0);
  setenv("TMPDIR", log.parent_path().c_str(), 1);
  const int file = open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
  dup2(file, STDOUT_FILENO);
  dup2(file, STDERR_FILENO);
  // The parent's handlers are about the parent's work.
  for (const int signal : {SIGABRT, SIGSEGV, SIGINT, SIGTERM, SIGHUP}) std::signal(signal, SIG_DFL);
  try {
    task();
    _exit(0);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  } catch (...) {
    std::cerr << "an unknown exception\n";
  }
  _exit(1);
}

// Whatever still runs when this ends is killed.
struct Children {
  Children() = default;
  Children(const Children&) = delete;
  Children& operator=(const Children&) = delete;
  ~Children() {
    for (const auto& child : logs) {
      kill(-child.first, SIGKILL);
      waitpid(child.first, nullptr, 0);
    }
  }

  // Only these are waited for, as the program may have others.
  void reap() {
    for (auto child = logs.begin(); child != logs.end();) {
      int status = 0;
      if (waitpid(child->first, &status, WNOHANG) == 0) {
        ++child;
        continue;
      }
      std::ostringstream printed;
      printed << std::ifstream(child->second).rdbuf();
      child = logs.erase(child);
      if (status == 0) continue;
      throw ProcessFailure(printed.str() +
                           (WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : ""));
    }
  }

  std::map<pid_t, fs::path> logs;
};

}  // namespace

void run_apart(const std::vector<std::function<void()>>& tasks, const fs::path& folder,
               Clock::time_point deadline) {
  Children children;
  for (size_t next = 0; next < tasks.size() || !children.logs.empty(); children.reap()) {
    if (pending_signal != 0) throw Stopped();
    if (Clock::now() > deadline) throw OutOfTime();
    if (next == tasks.size() || std::ssize(children.logs) == halation_default_threads()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      continue;
    }
    const fs::path log = folder / (std::to_string(next) + ".log");
    std::cout.flush();
    const pid_t child = fork();
    if (child < 0) fail_with_errno("cannot start a process");
    if (child == 0) be_child(tasks[next], log);
    setpgid(child, child);
    children.logs[child] = log;
    ++next;
  }
}

void become(const std::vector<std::string>& command) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  execvp(words[0], words.data());
  fail_with_errno("compiling a pipeline needs " + command[0] + " on the PATH");
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::string name = fs::absolute(parent) / ".halation-XXXXXX";
  count_folders(1);
  if (mkdtemp(name.data()) == nullptr) {
    const int cause = errno;
    count_folders(-1);
    throw std::system_error(cause, std::generic_category(), "cannot write in " + parent.string());
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  count_folders(-1);
}

}  // namespace halation::compiler
