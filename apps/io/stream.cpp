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
#include <utility>

#include "apps/io/error.h"

namespace halation::io {
namespace {

void check_system(bool succeeded) {
  if (!succeeded) fail(std::generic_category().message(errno));
}

[[noreturn]] void fail_as_cut() {
  fail("the file ends too early; it may have been cut short");
}

// An app has at most three outputs under way.
std::array<std::atomic<const char*>, 3> unfinished_files;

extern "C" void remove_unfinished_and_stop(int signal) {
  for (const auto& file : unfinished_files) {
    if (const char* path = file.load()) unlink(path);
  }
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

// Through a link, the file that it names is replaced.
std::filesystem::path resolved(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::path target = std::filesystem::weakly_canonical(path, error);
  if (error) fail(error.message());
  return target;
}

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

std::string Input::read_text(size_t most) {
  std::string text;
  std::array<char, 1 << 16> chunk{};
  while (const size_t count = read_some(chunk.data(), std::min(chunk.size(), most - text.size()))) {
    const std::string_view part(chunk.data(), count);
    if (part.find('\0') != std::string_view::npos) {
      fail("its format is unknown; if it is text, save it as UTF-8, not UTF-16");
    }
    text += part;
  }
  return text;
}

void Output::write(std::span<const std::byte> bytes) const {
  check_system(std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size());
}

void Output::rewind() const {
  check_system(std::fseek(file_, 0, SEEK_SET) == 0);
}

Draft::Draft(const std::filesystem::path& path)
    : target_(resolved(path)),
      mode_(permissions_for(target_)),
      path_(target_.parent_path() / ".halation-XXXXXX"),
      unfinished_(&unfinished_files.at(
          std::ranges::find(unfinished_files, nullptr, [](auto& file) { return file.load(); }) -
          unfinished_files.begin())) {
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

Draft::~Draft() {
  if (unfinished_ != nullptr) unlink(unfinished_->exchange(nullptr));
}

Output Draft::output() const {
  check_system(file_ != nullptr);
  return Output(file_.get());
}

void Draft::close() {
  // Some file systems have no permissions to set.
  static_cast<void>(fchmod(fileno(file_.get()), mode_));
  check_system(std::fclose(file_.release()) == 0);
}

void Draft::publish() {
  check_system(std::rename(path_.c_str(), target_.c_str()) == 0);
  *std::exchange(unfinished_, nullptr) = nullptr;
}

void write_standard_output(const Writer& writer) {
  writer(Output(stdout));
  check_system(std::fflush(stdout) == 0);
}

}  // namespace halation::io
