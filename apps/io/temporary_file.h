// Outputs that appear whole or not at all.
#pragma once

#include "apps/io/stream.h"

namespace halation::io {

inline std::string output_name(const std::string& path) {
  return path == standard_stream ? "standard output" : path;
}

// Where a path leads, through any links. It is the path itself where that cannot be told.
std::filesystem::path resolved(const std::filesystem::path& path);

// A first Temporary file does this too. It is for a program that sets other handlers of signals for
// a while.
void remove_temporary_files_on_signals();

// A new file beside `path`, which a failure or a signal removes. It appears, whole, only on
// publish(). Until then an older one stays as it was. A temporary file of standard output can seek
// too.
class TemporaryFile {
 public:
  explicit TemporaryFile(const std::filesystem::path& path);
  ~TemporaryFile();
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;

  [[nodiscard]] Output output() const;
  void close();
  // Refuses to replace a file that this process has published.
  void publish();

 private:
  std::filesystem::path target_;
  unsigned mode_ = 0;
  std::string path_;  // empty for standard output, and once published
  FileHandle file_{nullptr, std::fclose};
};

}  // namespace halation::io
