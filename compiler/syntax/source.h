// A file's text, and errors that point into it.
#pragma once

#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "halation/source.hpp"

namespace halation::compiler {

struct Span {
  size_t begin = 0, end = 0;
  size_t file = 0;  // a position in the Sources
};

// The pipeline's own text, what a caller adds to it, and then each file that is used.
using Sources = std::vector<Source>;
inline constexpr size_t own_file = 0, given_file = 1;

// What a pass throws. located() adds the file and the line.
struct CompileError : std::runtime_error {
  CompileError(Span place, const std::string& message) : std::runtime_error(message), span(place) {}

  Span span;
  // The calls that led there, from the innermost.
  std::shared_ptr<std::vector<Span>> callers = std::make_shared<std::vector<Span>>();
};

// An error in the body shows this place too.
template <class Body>
auto called_from(Span call, const Body& body) {
  try {
    return body();
  } catch (const CompileError& error) {
    error.callers->push_back(call);
    throw;
  }
}

template <class... Parts>
std::string text_of(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

template <class... Parts>
[[noreturn]] void reject(Span span, const Parts&... parts) {
  throw CompileError(span, text_of(parts...));
}

SourceError located_error(const Sources& sources, const CompileError& error);

template <class Body>
auto located(const Sources& sources, const Body& body) {
  try {
    return body();
  } catch (const CompileError& error) {
    throw located_error(sources, error);
  }
}

template <class Items, class Show>
std::string joined(const Items& items, std::string_view between, const Show& show) {
  std::ostringstream text;
  for (std::string_view gap; const auto& item : items) {
    text << gap << show(item);
    gap = between;
  }
  return text.str();
}

template <class Items>
std::string joined(const Items& items, std::string_view between = ", ") {
  return joined(items, between, [](const auto& item) { return item; });
}

// As suggestion(), for the name of a function or a reduction. A near one, as min is to sin, would
// compute something else, so this knows only other spellings of the same.
std::string same_function(std::string_view word, const std::vector<std::string>& candidates,
                          const std::string& otherwise);

}  // namespace halation::compiler
