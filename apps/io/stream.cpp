#include "apps/io/stream.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <system_error>

#include "apps/io/error.h"

namespace halation::io {
namespace {

FILE* open_to_read(const std::filesystem::path& path) {
  if (path != standard_stream) return std::fopen(path.c_str(), "rb");
  static std::atomic_flag is_taken;
  if (is_taken.test_and_set()) fail<UsageError>("only one input can come from it");
  return fdopen(dup(STDIN_FILENO), "rb");
}

}  // namespace

void check_system(bool succeeded) {
  if (!succeeded) fail(std::generic_category().message(errno));
}

void fail_as_cut() {
  fail("the file ends too early; it may have been cut short");
}

FileHandle temporary_file() {
  return about("a temporary file in TMPDIR", [] {
    std::string path = std::filesystem::temp_directory_path() / "halation-XXXXXX";
    const int descriptor = mkstemp(path.data());
    check_system(descriptor >= 0);
    unlink(path.c_str());
    FileHandle file(fdopen(descriptor, "w+b"), std::fclose);
    check_system(file != nullptr);
    return file;
  });
}

Input::Input(const std::filesystem::path& path) : file_(open_to_read(path), std::fclose) {
  check_system(file_ != nullptr);
  struct stat status{};
  check_system(fstat(fileno(file_.get()), &status) == 0);
  if (S_ISREG(status.st_mode) && std::ftell(file_.get()) == 0) size_ = status.st_size;

  std::array<char, 16> head{};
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

int Input::seekable_descriptor(uint64_t most) {
  if (size_ == unknown) {
    FileHandle spool = temporary_file();
    const Output output(spool.get());
    std::array<std::byte, 1 << 16> chunk{};
    size_ = 0;
    while (const size_t count = read_some(chunk.data(), chunk.size())) {
      size_ += count;
      if (size_ > most) fail("it is longer than --max-bytes allows");
      output.write(std::span(chunk).first(count));
    }
    output.flush();
    file_ = std::move(spool);
  }
  check_system(lseek(fileno(file_.get()), 0, SEEK_SET) == 0);
  return fileno(file_.get());
}

void Output::write(std::span<const std::byte> bytes) const {
  check_system(std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size());
}

void Output::flush() const {
  check_system(std::fflush(file_) == 0);
}

void Output::rewind() const {
  check_system(std::fseek(file_, 0, SEEK_SET) == 0);
}

}  // namespace halation::io
