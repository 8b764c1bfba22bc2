#include "apps/io/temporary_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <set>
#include <thread>
#include <utility>

#include "apps/io/error.h"

namespace halation::io {
namespace {

constexpr std::array stopping_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};

extern "C" void remove_temporary_files_and_stop(int signal);

std::atomic<pid_t> owner;

// What this process has written. A signal's handler reads it, so its lock is a flag.
struct Ledger {
  Ledger() {
    umask(creation_mask);
    owner = getpid();
    struct sigaction action{};
    action.sa_handler = remove_temporary_files_and_stop;
    sigfillset(&action.sa_mask);
    for (const int signal : stopping_signals) {
      struct sigaction before{};
      sigaction(signal, nullptr, &before);
      // Under nohup, a signal stays ignored.
      if (before.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
    }
    // A write past the size limit then fails like any other.
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  }

  const mode_t creation_mask = umask(0);
  std::set<const char*> publishers;
  std::set<std::pair<dev_t, ino_t>> published;
};

std::atomic_flag is_locked;
Ledger* ledger = nullptr;  // never destroyed, since a signal may come during exit

// Signals wait meanwhile, or go to another thread, whose handler waits for the lock.
template <class Body>
auto with_ledger(const Body& body) {
  struct Lock {
    Lock() {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_BLOCK, &all, &before);
      while (is_locked.test_and_set(std::memory_order_acquire)) std::this_thread::yield();
    }
    ~Lock() {
      is_locked.clear(std::memory_order_release);
      pthread_sigmask(SIG_SETMASK, &before, nullptr);
    }
    sigset_t before{};
  } const lock;
  if (ledger == nullptr) ledger = new Ledger;
  return body(*ledger);
}

extern "C" void remove_temporary_files_and_stop(int signal) {
  // A child of fork has no temporary files of its own. The lock is kept, so that no thread makes
  // another.
  if (getpid() == owner) {
    while (is_locked.test_and_set(std::memory_order_acquire)) continue;
    for (const char* path : ledger->publishers) unlink(path);
  }
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

// An existing file keeps its permissions, and is replaced only where it could be written.
mode_t permissions_for(const std::filesystem::path& target, mode_t creation_mask) {
  struct stat existing{};
  if (stat(target.c_str(), &existing) != 0) {
    check_system(errno == ENOENT);
    return DEFFILEMODE & ~creation_mask;
  }
  if (!S_ISREG(existing.st_mode)) fail("it exists, and is not an ordinary file");
  check_system(access(target.c_str(), W_OK) == 0);
  return existing.st_mode & ACCESSPERMS;
}

void copy_to_standard_output(FILE* file) {
  Output(file).rewind();
  const Output output(stdout);
  std::array<std::byte, 1 << 16> chunk{};
  while (const size_t count = std::fread(chunk.data(), 1, chunk.size(), file)) {
    output.write(std::span(chunk).first(count));
  }
  check_system(std::ferror(file) == 0);
  output.flush();
}

}  // namespace

std::filesystem::path resolved(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::path target = weakly_canonical(absolute(path), error);
  return error ? path : target;
}

void remove_temporary_files_on_signals() {
  with_ledger([](const Ledger& /*written*/) {});
}

TemporaryFile::TemporaryFile(const std::filesystem::path& path) {
  if (path == standard_stream) {
    file_ = temporary_file();
    return;
  }
  target_ = resolved(path);
  path_ = target_.parent_path() / ".halation-XXXXXX";
  with_ledger([&](Ledger& written) {
    mode_ = permissions_for(target_, written.creation_mask);
    const int descriptor = mkstemp(path_.data());
    check_system(descriptor >= 0);
    written.publishers.insert(path_.c_str());
    file_.reset(fdopen(descriptor, "wb"));
  });
}

TemporaryFile::~TemporaryFile() {
  if (path_.empty()) return;
  with_ledger([&](Ledger& written) {
    unlink(path_.c_str());
    written.publishers.erase(path_.c_str());
  });
}

Output TemporaryFile::output() const {
  check_system(file_ != nullptr);
  return Output(file_.get());
}

void TemporaryFile::close() {
  output().flush();
  if (target_.empty()) return;
  // Some file systems have no permissions to set.
  static_cast<void>(fchmod(fileno(file_.get()), mode_));
  check_system(std::fclose(file_.release()) == 0);
}

void TemporaryFile::publish() {
  if (target_.empty()) {
    copy_to_standard_output(file_.get());
    return;
  }
  with_ledger([&](Ledger& written) {
    // Names that differ may be one file, as on a disk that ignores case.
    struct stat file{};
    if (stat(target_.c_str(), &file) == 0 &&
        written.published.contains({file.st_dev, file.st_ino})) {
      fail("another result has just been written to it");
    }
    check_system(std::rename(path_.c_str(), target_.c_str()) == 0);
    written.publishers.erase(path_.c_str());
    path_.clear();
    if (stat(target_.c_str(), &file) == 0) written.published.emplace(file.st_dev, file.st_ino);
  });
}

}  // namespace halation::io
