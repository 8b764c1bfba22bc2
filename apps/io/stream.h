// Bytes in and out of files. Failures throw, with the system's reason and no file name.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

namespace halation::io {

using FileHandle = std::unique_ptr<FILE, int (*)(FILE*)>;

// As a file's name, it is standard input or output.
inline constexpr std::string_view standard_stream = "-";

inline std::string input_name(const std::string& path) {
  return path == standard_stream ? "standard input" : path;
}

void check_system(bool succeeded);
[[noreturn]] void fail_as_cut();

// A file with no name, in TMPDIR.
FileHandle temporary_file();

// A file or a pipe, whose first bytes can be seen before it is read.
class Input {
 public:
  explicit Input(const std::filesystem::path& path);

  [[nodiscard]] bool has_at(size_t place, std::string_view magic) const {
    return place < head_.size() && head_.compare(place, magic.size(), magic) == 0;
  }
  // Refuses a file that is shorter, so that no header can claim memory that its file cannot fill.
  void require_at_least(uint64_t bytes) const;
  // 0 for a pipe.
  [[nodiscard]] uint64_t known_size() const { return size_ == unknown ? 0 : size_; }

  void read(std::span<std::byte> into);
  // Fewer bytes only at the end.
  size_t read_some(void* into, size_t bytes);
  // The rest of the file, or so many bytes of it. One that is not text is refused at its first zero
  // byte.
  std::string read_text(size_t most = SIZE_MAX);
  // In place of any reading: a descriptor at the file's start. Up to `most` bytes of a pipe are
  // first copied to a file.
  int seekable_descriptor(uint64_t most);

 private:
  static constexpr uint64_t unknown = UINT64_MAX;

  FileHandle file_;
  std::string head_;  // the first bytes, or what is unread of them
  uint64_t size_ = unknown;
};

class Output {
 public:
  explicit Output(FILE* file) : file_(file) {}

  void write(std::span<const std::byte> bytes) const;
  void print(std::string_view text) const { write(std::as_bytes(std::span(text))); }
  void flush() const;
  // Later writes replace the file's first bytes.
  void rewind() const;
  [[nodiscard]] int descriptor() const { return fileno(file_); }

 private:
  FILE* file_;
};

}  // namespace halation::io
