#include "apps/io/stream.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <limits>
#include <system_error>

#include "apps/io/error.h"

namespace halation::io {
namespace {

void check_system(bool succeeded) {
  if (!succeeded) fail(std::generic_category().message(errno));
}

[[noreturn]] void fail_as_cut() {
  fail("the file ends too early; it may have been cut short");
}

// An app has at most two outputs under way.
std::array<std::atomic<const char*>, 2> unfinished_files;

extern "C" void remove_unfinished_and_stop(int signal) {
  for (const auto& file : unfinished_files) {
    if (const char* path = file.load()) unlink(path);
  }
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

// A new file beside `target`, which a failure or a signal removes.
class Draft {
 public:
  explicit Draft(const std::filesystem::path& target)
      : path_(target.parent_path() / ".halation-XXXXXX"),
        unfinished_(&unfinished_files[unfinished_files[0] == nullptr ? 0 : 1]) {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      // Under nohup, a signal stays ignored.
      if (std::signal(signal, remove_unfinished_and_stop) == SIG_IGN) {
        static_cast<void>(std::signal(signal, SIG_IGN));
      }
    }
    // A write past the size limit then fails like any other.
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
    const int descriptor = mkstemp(path_.data());
    check_system(descriptor >= 0);
    *unfinished_ = path_.c_str();
    file_.reset(fdopen(descriptor, "wb"));
  }

  ~Draft() {
    if (unfinished_->exchange(nullptr) != nullptr) unlink(path_.c_str());
  }

  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  [[nodiscard]] FILE* file() const {
    check_system(file_ != nullptr);
    return file_.get();
  }

  void close(mode_t mode) {
    // Some file systems have no permissions to set.
    static_cast<void>(fchmod(fileno(file()), mode));
    check_system(std::fclose(file_.release()) == 0);
  }

  void publish(const std::filesystem::path& target) {
    check_system(std::rename(path_.c_str(), target.c_str()) == 0);
    *unfinished_ = nullptr;
  }

 private:
  std::string path_;
  std::atomic<const char*>* unfinished_;
  FileHandle file_{nullptr, std::fclose};
};

// An existing file keeps its permissions, and is replaced only where it could be written.
mode_t permissions_for(const std::filesystem::path& target) {
  struct stat existing{};
  if (stat(target.c_str(), &existing) != 0) {
    const mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
  }
  if (!S_ISREG(existing.st_mode)) fail("it exists, and is not an ordinary file");
  check_system(access(target.c_str(), W_OK) == 0);
  return existing.st_mode & ACCESSPERMS;
}

}  // namespace

Input::Input(const std::filesystem::path& path)
    : file_(std::fopen(path.c_str(), "rb"), std::fclose) {
  check_system(file_ != nullptr);
  struct stat status{};
  check_system(fstat(fileno(file_.get()), &status) == 0);
  size_ = S_ISREG(status.st_mode) ? status.st_size : std::numeric_limits<uint64_t>::max();

  std::array<char, 8> head{};
  head_.assign(head.data(), read_some(head.data(), head.size()));
  if (head_.empty()) fail("the file is empty");
}

void Input::require_at_least(uint64_t bytes) const {
  if (size_ < bytes) fail_as_cut();
}

size_t Input::read_some(void* into, size_t bytes) {
  const size_t from_head = head_.copy(static_cast<char*>(into), bytes);
  head_.erase(0, from_head);
  const size_t from_file =
      std::fread(static_cast<char*>(into) + from_head, 1, bytes - from_head, file_.get());
  check_system(std::ferror(file_.get()) == 0);
  return from_head + from_file;
}

void Input::read(std::span<std::byte> into) {
  if (read_some(into.data(), into.size()) < into.size()) fail_as_cut();
}

std::string Input::read_text() {
  std::string text;
  std::array<char, 1 << 16> chunk{};
  while (const size_t count = read_some(chunk.data(), chunk.size())) {
    const std::string_view part(chunk.data(), count);
    if (part.find('\0') != std::string_view::npos) {
      fail("its format is unknown; if it is CSV, save it as UTF-8, not UTF-16");
    }
    text += part;
  }
  return text;
}

void Output::write(std::span<const std::byte> bytes) const {
  check_system(std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size());
}

std::function<void()> draft_file(const std::filesystem::path& path, const Writer& writer) {
  // Through a link, the file that it names is replaced.
  std::error_code error;
  const std::filesystem::path target = std::filesystem::weakly_canonical(path, error);
  if (error) fail(error.message());
  const mode_t mode = permissions_for(target);
  const auto draft = std::make_shared<Draft>(target);
  writer(Output(draft->file()));
  draft->close(mode);
  return [draft, target] { draft->publish(target); };
}

void write_standard_output(const Writer& writer) {
  writer(Output(stdout));
  check_system(std::fflush(stdout) == 0);
}

}  // namespace halation::io
