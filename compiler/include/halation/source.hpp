// The text of a .pipe or .schedule file, and what is wrong with it.
#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace halation::compiler {

inline constexpr size_t max_source_bytes = 256 << 10;

struct Source {
  std::string path, text;  // the path is for messages, and `use` finds files beside it
};

// What a source is checked with.
struct Context {
  // Declarations that complete or replace the source's own, such as "input image[y, x, c]: u8" for
  // an input that has no type or has `...`, and "const levels = 4".
  //
  // An `iterate` there feeds results back to inputs, as in "iterate 0 from u = u { next u = v }". A
  // call then takes so many steps of the whole source before the one that gives its outputs. It has
  // one more param, an i32 with that number. An `until` ends it with the step in which that holds,
  // and adds two outputs of i32: the steps that came before the last, and the test in the last.
  // Each input that the `next` names as a value adds an output, with what that input was in the
  // last step.
  Source given = {};
  // The files that it uses, as blanks_of() gave them. None is then read.
  std::optional<std::vector<Source>> used = {};
};

// The parts of a SourceError, for a caller that shows it in its own way.
struct SourcePlace {
  std::string path, cause;
  size_t line;                // from 1
  std::string before, after;  // that line's text on either side of the place, in printable ASCII
  size_t marked;              // the characters of `after` that are at fault
};

// Its message is complete: the place, the cause, the mend, and the line with a caret.
struct SourceError : std::runtime_error {
  SourceError(const std::string& message, SourcePlace where)
      : std::runtime_error(message), place(std::make_shared<SourcePlace>(std::move(where))) {}

  std::shared_ptr<const SourcePlace> place;
};

// "; did you mean 'x'?" where a candidate is near the word, and `otherwise` where none is.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates,
                       const std::string& otherwise = "");

}  // namespace halation::compiler
