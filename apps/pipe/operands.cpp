#include "apps/pipe/operands.h"

#include <glob.h>

#include <algorithm>
#include <cmath>

#include "apps/io/number_text.h"
#include "runtime/core/copy.h"

namespace halation::apps {
namespace {

using language::joined;

size_t position_among(const std::vector<std::string>& names, const std::string& name,
                      const std::string& flag) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    fail<UsageError>(
        flag, ": ", io::excerpt(name), " is not among the pipeline's",
        language::suggestion(name, names,
                             names.empty() ? "; it has none" : "; it has " + joined(names)));
  }
  return found - names.begin();
}

std::vector<std::string> matches(const std::string& pattern) {
  std::error_code ignored;
  if (std::filesystem::exists(pattern, ignored)) return with_folders_opened({pattern});
  glob_t found{};
  const int status = glob(pattern.c_str(), GLOB_NOMAGIC | GLOB_TILDE, nullptr, &found);
  std::vector<std::string> files(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  if (status != 0) fail("no file matches ", pattern);
  return files;
}

uint64_t parsed(const language::Param& param, const std::string& text) {
  if (!language::is_integer(param.type)) {
    const std::optional<double> real = io::parse_number<double>(text);
    if (!real) fail<UsageError>("--set ", param.name, ": ", io::excerpt(text), " is not a number");
    return detail::stored_bits(*real, param.type);
  }
  const language::Range range = language::range_of(param.type);
  std::optional<language::Wide> whole = io::parse_number<int64_t>(text);
  if (!whole) whole = io::parse_number<uint64_t>(text);
  if (!whole || !range.contains({*whole, *whole})) {
    fail<UsageError>("--set ", param.name, ": ", io::excerpt(text), " is not a whole number from ",
                     language::decimal(range.low), " to ", language::decimal(range.high));
  }
  return static_cast<uint64_t>(*whole);
}

}  // namespace

size_t position_of(const language::Graph& graph, const std::vector<int>& arrays,
                   const std::string& name, const std::string& flag) {
  std::vector<std::string> names;
  names.reserve(arrays.size());
  for (const int array : arrays) names.push_back(graph.arrays[array].name);
  return position_among(names, name, flag);
}

std::vector<std::vector<std::string>> input_files(const language::Graph& graph,
                                                  const PipeRequest& request) {
  const std::vector<int> inputs = graph.inputs();
  std::vector<std::vector<std::string>> files(inputs.size());
  size_t most = 1;
  for (const auto& [name, pattern] : request.inputs) {
    std::vector<std::string>& own = files[position_of(graph, inputs, name, "--in")];
    if (!own.empty())
      fail<UsageError>("--in: ", name, " is given twice; for many files, give a pattern in quotes");
    own = matches(pattern);
    if (own.size() > 1 && most > 1 && own.size() != most) {
      fail("--in: ", name, " has ", own.size(), " files and another input has ", most,
           "; they go in pairs");
    }
    most = std::max(most, own.size());
  }
  for (size_t input = 0; input < inputs.size(); ++input) {
    const std::string& name = graph.arrays[inputs[input]].name;
    if (files[input].empty())
      fail<UsageError>("the pipeline has an input ", name, "; add --in ", name, "=FILE");
  }
  return files;
}

Array as_declared(const language::Array& declared, const std::string& path, const Array& array) {
  const int rank = static_cast<int>(declared.axes.size());
  Shape shape = array.extents();
  // A grey picture has one channel, and a table's one row or column is a list.
  if (array.picture && array.picture->channels() == 1 && rank == array.rank + 1) shape.push_back(1);
  if (array.format == Format::csv && rank < array.rank) std::erase(shape, 1);
  if (array.format == Format::csv && shape.empty()) shape.resize(rank, 1);
  if (std::ssize(shape) != rank) {
    fail(path, " has shape ", io::shape_text(array.extents()), ", and ", declared.name, " has ",
         rank, rank == 1 ? " axis" : " axes", array.has_pages() ? "; --page N reads one page" : "");
  }
  // Decimal fractions are rounded in any case.
  const bool rounds = array.format == Format::csv && !language::is_integer(declared.type);
  const std::optional<Array> converted =
      rounds ? array.as(declared.type) : array.exactly_as(declared.type);
  if (!converted) {
    fail(path, " has ", halation_type_name(array.type), " values that ", declared.name,
         ", which is ", halation_type_name(declared.type), ", cannot hold; declare it ",
         halation_type_name(array.type));
  }
  const Array dense = converted->as(declared.type);
  return dense.seen_as(View(dense.data, declared.type, shape));
}

std::vector<uint64_t> param_values(const language::Graph& graph, const PipeRequest& request) {
  std::vector<std::string> names;
  names.reserve(graph.params.size());
  for (const language::Param& param : graph.params) names.push_back(param.name);
  std::map<size_t, std::string> given;
  for (const auto& [name, text] : request.params)
    given[position_among(names, name, "--set")] = text;
  std::vector<uint64_t> values;
  for (const language::Param& param : graph.params) {
    const auto text = given.find(values.size());
    if (text == given.end() && param.initial == nullptr) {
      fail<UsageError>("the param ", param.name, " has no default; add --set ", param.name,
                       "=NUMBER");
    }
    values.push_back(text != given.end() ? parsed(param, text->second)
                                         : bits_as(param.type, param.initial));
  }
  return values;
}

language::Layout layout_of(const language::Graph& graph, const std::vector<Array>& inputs) {
  std::vector<int64_t> extents(graph.axes.size());
  for (size_t input = 0; const int id : graph.inputs()) {
    const std::vector<int>& axes = graph.arrays[id].axes;
    for (size_t position = 0; position < axes.size(); ++position)
      extents[axes[position]] = inputs[input].shape[position];
    ++input;
  }
  return dense_layout(graph, extents);
}

}  // namespace halation::apps
