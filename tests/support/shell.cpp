#include "tests/support/shell.h"

#include <sys/wait.h>

#include <algorithm>
#include <map>

#include "tests/support/backend.h"

namespace halation::test {
namespace {

namespace fs = std::filesystem;

std::string shell_word(const fs::path& path) {
  std::string word = "'";
  for (const char letter : path.string()) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

std::map<std::string, std::string> contents_of(const compiler::TemporaryDirectory& directory) {
  std::map<std::string, std::string> files;
  for (const fs::path& path : fs::recursive_directory_iterator(directory.path())) {
    files[path] = fs::is_regular_file(path) ? directory.read(path) : "";
  }
  return files;
}

}  // namespace

Outcome Shell::run(const std::string& command) const {
  const compiler::TemporaryDirectory streams;
  const fs::path apps = fs::read_symlink("/proc/self/exe").parent_path();
  const std::string script = "cd " + shell_word(path()) + " && PATH=" + shell_word(apps) +
                             ":$PATH && (" + command + ") >" + shell_word(streams.path() / "out") +
                             " 2>" + shell_word(streams.path() / "err");
  // NOLINTNEXTLINE(bugprone-command-processor): the commands are the tests' own
  const int status = std::system(script.c_str());
  return {WEXITSTATUS(status), streams.read("out"), streams.read("err")};
}

std::string Shell::output_of(const std::string& command) const {
  INFO(command);
  const Outcome outcome = run(command + (on_gpu() ? " --device cuda" : " --device cpu"));
  REQUIRE(outcome.err == "");
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

void Shell::succeed(const std::string& command) const {
  REQUIRE(output_of(command) == "");
}

std::string Shell::decoded(const std::string& arguments) const {
  return output_of("halation-stencil " + arguments + " --weights 1 --format npy");
}

void Shell::require_failure(const std::string& command, int status,
                            const std::string& words) const {
  const auto before = contents_of(*this);
  const Outcome outcome = run(command);
  INFO(command << '\n' << outcome.err);
  CHECK(outcome.status == status);
  CHECK(outcome.out == "");
  CHECK(outcome.err.find(words) != std::string::npos);
  CHECK(std::ranges::count(outcome.err, '\n') == 1);
  CHECK((contents_of(*this) == before));
}

std::string npy_file(const std::string& type, const std::string& shape, const std::string& data,
                     bool fortran_order) {
  std::string header = "{'descr': " + type +
                       ", 'fortran_order': " + (fortran_order ? "True" : "False") +
                       ", 'shape': " + shape + ", }";
  while ((header.size() + 11) % 64 != 0) header += ' ';
  header += '\n';
  return "\x93NUMPY" + bytes_of<uint16_t>({1, static_cast<uint16_t>(header.size())}) + header +
         data;
}

}  // namespace halation::test
