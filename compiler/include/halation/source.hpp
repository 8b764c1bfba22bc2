// The text of a .pipe or .schedule file, and what is wrong with it.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace halation::compiler {

inline constexpr size_t max_source_bytes = 256 << 10;

struct Source {
  std::string path, text;  // the path is only for messages
};

// Its message is complete: the place, the cause, the mend, and the line with a caret.
struct SourceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// "; did you mean 'x'?" where a candidate is near the word, and `otherwise` where none is.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates,
                       const std::string& otherwise = "");

}  // namespace halation::compiler
