// Bytes in and out of files. Failures throw, with the system's reason and no file name.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>

namespace halation::io {

using FileHandle = std::unique_ptr<FILE, int (*)(FILE*)>;

// A file or a pipe, whose first bytes can be seen before it is read.
class Input {
 public:
  explicit Input(const std::filesystem::path& path);

  [[nodiscard]] bool starts_with(std::string_view magic) const { return head_.starts_with(magic); }
  // Refuses a file that is shorter, so that no header can claim memory that its file cannot fill.
  void require_at_least(uint64_t bytes) const;

  void read(std::span<std::byte> into);
  // The rest of the file. One that is not text is refused at its first zero byte.
  std::string read_text();

 private:
  size_t read_some(void* into, size_t bytes);

  FileHandle file_;
  std::string head_;  // the first bytes, or what is unread of them
  uint64_t size_;     // unbounded for a pipe
};

class Output {
 public:
  explicit Output(FILE* file) : file_(file) {}

  void write(std::span<const std::byte> bytes) const;
  void print(std::string_view text) const { write(std::as_bytes(std::span(text))); }

 private:
  FILE* file_;
};

using Writer = std::function<void(const Output&)>;

// The file appears, whole, only when the returned function is called. Until then an older one stays
// as it was.
[[nodiscard]] std::function<void()> draft_file(const std::filesystem::path& path,
                                               const Writer& writer);
void write_standard_output(const Writer& writer);

}  // namespace halation::io
