#include "compiler/syntax/source.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <numeric>

namespace halation::compiler {
namespace {

constexpr size_t shown_each_side = 70;

bool continues_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xc0) == 0x80;
}

// One plain column for each character, so that the caret lines up and a terminal takes no orders.
std::string printable(std::string_view text) {
  std::string shown;
  for (const char byte : text) {
    if (continues_character(byte)) continue;
    shown += byte == '\t' ? ' ' : byte >= ' ' && byte <= '~' ? byte : '?';
  }
  return shown;
}

SourcePlace place_of(const Sources& sources, Span span, const std::string& cause) {
  const Source& source = sources.at(span.file);
  const std::string_view text = source.text;
  const size_t at = std::min(span.begin, text.size());
  size_t line = 1;
  size_t start = text.starts_with("\xef\xbb\xbf") ? std::min<size_t>(3, at) : 0;
  for (size_t index = 0; index < at; ++index) {
    if (text[index] == '\n' || (text[index] == '\r' && !text.substr(index).starts_with("\r\n"))) {
      ++line;
      start = index + 1;
    }
  }
  const size_t end = std::min(text.find_first_of("\r\n", at), text.size());
  const std::string after = printable(text.substr(at, std::min(end - at, shown_each_side)));
  const size_t marked = std::min(span.end - span.begin, after.size());
  return {source.path, cause,
          line,        printable(text.substr(start, at - start)),
          after,       std::max<size_t>(marked, 1)};
}

std::string with_caret(const SourcePlace& place) {
  std::string before = place.before;
  const size_t column = before.size() + 1;
  if (before.size() > shown_each_side) before = "..." + before.substr(column - shown_each_side);
  return text_of(place.path, ':', place.line, ':', column, ": ", place.cause, "\n  ", before,
                 place.after, "\n  ", std::string(before.size(), ' '), '^',
                 std::string(place.marked - 1, '~'));
}

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t index = 1; index < row.size(); ++index) {
      const size_t changed = diagonal + (std::tolower(letter) != std::tolower(to[index - 1]));
      diagonal = row[index];
      row[index] = std::min({changed, row[index] + 1, row[index - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

SourceError located_error(const Sources& sources, const CompileError& error) {
  const SourcePlace place = place_of(sources, error.span, error.what());
  std::string message = with_caret(place);
  for (const Span call : *error.callers)
    message += '\n' + with_caret(place_of(sources, call, "which is reached from here"));
  return {message, place};
}

std::string suggestion(std::string_view word, const std::vector<std::string>& candidates,
                       const std::string& otherwise) {
  const auto distance = [&](const std::string& other) { return edit_distance(word, other); };
  const auto nearest = std::ranges::min_element(candidates, {}, distance);
  if (nearest == candidates.end() || distance(*nearest) > std::min<size_t>(word.size() / 2, 2)) {
    return otherwise;
  }
  return "; did you mean '" + *nearest + "'?";
}

std::string same_function(std::string_view word, const std::vector<std::string>& candidates,
                          const std::string& otherwise) {
  static const std::map<std::string, std::string> elsewhere{{"arccos", "acos"},
                                                            {"arcsin", "asin"},
                                                            {"arctan", "atan"},
                                                            {"argwhere", "where"},
                                                            {"bitwise_count", "popcount"},
                                                            {"label", "components"},
                                                            {"nonzero", "where"},
                                                            {"rint", "round"},
                                                            {"amax", "max"},
                                                            {"amin", "min"},
                                                            {"count_nonzero", "count"},
                                                            {"arctan2", "atan2"},
                                                            {"average", "mean"},
                                                            {"avg", "mean"},
                                                            {"clip", "clamp"},
                                                            {"fabs", "abs"},
                                                            {"ln", "log"},
                                                            {"maximum", "max"},
                                                            {"minimum", "min"},
                                                            {"power", "pow"},
                                                            {"product", "prod"},
                                                            {"where", "select"}};
  std::string meant(word);
  for (char& letter : meant) letter = static_cast<char>(std::tolower(letter));
  if (elsewhere.contains(meant)) meant = elsewhere.at(meant);
  const auto found = std::ranges::find_if(candidates, [&](const std::string& name) {
    return std::ranges::is_permutation(name, meant);
  });
  return found == candidates.end() ? otherwise : "; did you mean '" + *found + "'?";
}

}  // namespace halation::compiler
