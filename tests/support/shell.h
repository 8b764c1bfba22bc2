// Runs the apps as a user does: from a shell, in a directory of the test's own.
#pragma once

#include <string>
#include <vector>

#include "compiler/driver/files.h"
#include "tests/support/catch.h"

namespace halation::test {

struct Outcome {
  int status;
  std::string out, err;
};

class Shell : public compiler::TemporaryDirectory {
 public:
  [[nodiscard]] Outcome run(const std::string& command) const;

  // These run an app on the backend's device, and require that it succeeds with no message.
  [[nodiscard]] std::string output_of(const std::string& command) const;
  void succeed(const std::string& command) const;

  // A file's decoding, as a .npy file. `arguments` starts with its name.
  [[nodiscard]] std::string decoded(const std::string& arguments) const;

  // The command fails with this status and one line that has these words, and changes no file.
  void require_failure(const std::string& command, int status, const std::string& words) const;
};

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// A .npy file as NumPy writes it. `type` and `shape` are in Python's syntax.
std::string npy_file(const std::string& type, const std::string& shape, const std::string& data,
                     bool fortran_order = false);

}  // namespace halation::test
