// Bytes in and out of files. Failures throw, with the system's reason and no file name.
#pragma once

#include <atomic>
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
  // The rest of the file, or so many bytes of it. One that is not text is refused at its first zero
  // byte.
  std::string read_text(size_t most = SIZE_MAX);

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
  // Later writes replace the file's first bytes.
  void rewind() const;

 private:
  FILE* file_;
};

using Writer = std::function<void(const Output&)>;

// A new file beside `path`, which a failure or a signal removes. It appears, whole, only on
// publish(). Until then an older one stays as it was.
class Draft {
 public:
  explicit Draft(const std::filesystem::path& path);
  ~Draft();
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  [[nodiscard]] Output output() const;
  void close();
  void publish();

 private:
  std::filesystem::path target_;
  unsigned mode_;
  std::string path_;
  std::atomic<const char*>* unfinished_;
  FileHandle file_{nullptr, std::fclose};
};

void write_standard_output(const Writer& writer);

}  // namespace halation::io
