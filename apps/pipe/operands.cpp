#include "apps/pipe/operands.h"

#include <glob.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <regex>
#include <set>

#include "apps/io/nodata.h"
#include "apps/io/number_text.h"
#include "apps/pipe/pictures.h"

namespace halation::apps {
namespace {

size_t position_among(const std::vector<std::string>& names, const std::string& name,
                      const std::string& flag) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    fail<UsageError>(
        flag, ": ", io::excerpt(name), " is not among the pipeline's",
        compiler::suggestion(
            name, names,
            names.empty() ? "; it has none" : "; it has " + listed(names, ", ", std::identity())));
  }
  return found - names.begin();
}

// What tells each file from the others: its path without the start and end that all share, but with
// whole numbers. So img/a_07.png goes with masks/07_a.tif.
std::vector<std::string> distinguishing_parts(const std::vector<std::string>& paths) {
  std::vector<std::string> parts;
  parts.reserve(paths.size());
  for (const std::string& path : paths)
    parts.push_back(std::filesystem::path(path).replace_extension());
  for (int side = 0; side < 2; ++side) {
    const std::string first = parts[0];
    size_t shared = first.size();
    for (const std::string& part : parts)
      shared = std::min<size_t>(shared, std::ranges::mismatch(first, part).in1 - first.begin());
    const auto cuts_a_number = [&](const std::string& part) {
      return std::isdigit(part[shared]) != 0;
    };
    while (shared > 0 && std::isdigit(first[shared - 1]) != 0 &&
           std::ranges::any_of(parts, cuts_a_number))
      --shared;
    for (std::string& part : parts) std::ranges::reverse(part.erase(0, shared));
  }
  const std::regex leading_zeros("(^|[^0-9])0+([0-9])");
  for (std::string& part : parts) part = std::regex_replace(part, leading_zeros, "$1$2");
  return parts;
}

// The files of `name`, in the order of their partners.
std::vector<std::string> paired_with(const std::vector<std::string>& leaders,
                                     const std::string& name,
                                     const std::vector<std::string>& files) {
  if (files.size() != leaders.size()) {
    fail("--in: ", name, " has ", files.size(), files.size() == 1 ? " file" : " files",
         " and another input has ", leaders.size(), "; they go in pairs",
         files.size() == 1 ? ", and one that serves all is named without a pattern" : "");
  }
  std::multimap<std::string, std::string> unpaired;
  for (size_t index = 0; const std::string& part : distinguishing_parts(files))
    unpaired.emplace(part, files[index++]);
  std::vector<std::string> partners;
  for (const std::string& part : distinguishing_parts(leaders)) {
    const auto partner = unpaired.lower_bound(part);
    if (partner == unpaired.end() || partner->first != part)
      fail("--in: no file of ", name, " goes with ", leaders[partners.size()],
           "; patterns pair up by the part of the name that varies");
    partners.push_back(unpaired.extract(partner).mapped());
  }
  return partners;
}

uint64_t parsed(const Signature::Param& param, const std::string& text,
                const char* flag = "--set ") {
  if (!is_integer(param.type)) {
    const std::optional<double> real = io::parse_number<double>(text);
    if (!real) fail<UsageError>(flag, param.name, ": ", io::excerpt(text), " is not a number");
    return param.type == HALATION_F32 ? std::bit_cast<uint32_t>(static_cast<float>(*real))
                                      : std::bit_cast<uint64_t>(*real);
  }
  const bool is_signed = halation_type_name(param.type)[0] == 'i';
  const uint64_t high =
      UINT64_MAX >> (64 - (8 * halation_type_size(param.type)) + (is_signed ? 1 : 0));
  const auto low = static_cast<int64_t>(is_signed ? ~high : 0);
  if (const auto whole = io::parse_number<int64_t>(text); whole && *whole <= 0 && *whole >= low)
    return static_cast<uint64_t>(*whole);
  if (const auto whole = io::parse_number<uint64_t>(text); whole && *whole <= high) return *whole;
  fail<UsageError>(flag, param.name, ": ", io::excerpt(text), " is not a whole number from ", low,
                   " to ", high);
}

Array constant_field(const Signature& signature, const Signature::Array& input,
                     const std::string& text, const std::vector<int64_t>& extents) {
  Shape shape;
  for (const int axis : input.axes) {
    shape.push_back(extents[axis]);
    if (shape.back() >= 0) continue;
    const std::string& name = signature.axis_names[axis];
    fail<UsageError>("--in ", input.name, ": no file gives axis ", name, " its extent; give ",
                     input.name, " a file, or declare the axis, as in axis ", name, " = 100");
  }
  const halation_type type = is_integer(input.type) ? input.type : HALATION_F64;
  const uint64_t bits = parsed({input.name, type, {}}, text, "--in ");
  View everywhere(&bits, type, shape);
  std::fill_n(everywhere.strides, everywhere.rank, 0);
  const Array field(input.type, shape);
  copy(everywhere, field);
  return field;
}

}  // namespace

bool is_constant_field(const std::string& text) {
  std::error_code ignored;
  return io::parse_number<double>(text) && !std::filesystem::exists(text, ignored);
}

std::vector<Array> with_constant_fields(const Signature& signature, const PipeRequest& request,
                                        const std::map<size_t, Array>& from_files) {
  std::vector<int64_t> extents = signature.fixed_extents;
  std::ranges::replace(extents, 0, -1);
  for (const auto& [input, array] : from_files) {
    for (size_t position = 0; const int axis : signature.inputs[input].axes)
      extents[axis] = array.shape[position++];
  }
  std::vector<Array> all;
  all.reserve(signature.inputs.size());
  for (const Signature::Array& input : signature.inputs) {
    const auto given =
        std::ranges::find(request.inputs, input.name, &Assignments::value_type::first);
    all.push_back(from_files.contains(all.size())
                      ? from_files.at(all.size())
                      : constant_field(signature, input, given->second, extents));
  }
  return all;
}

std::vector<std::string> files_matching(const std::string& pattern) {
  std::error_code ignored;
  if (std::filesystem::exists(pattern, ignored)) return with_folders_opened({pattern});
  glob_t found{};
  const int status = glob(pattern.c_str(), GLOB_NOMAGIC | GLOB_TILDE, nullptr, &found);
  std::vector<std::string> files(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  if (status != 0) fail("no file matches ", pattern);
  return files;
}

size_t position_of(const std::vector<Signature::Array>& arrays, const std::string& name,
                   const std::string& flag) {
  std::vector<std::string> names;
  names.reserve(arrays.size());
  for (const Signature::Array& array : arrays) names.push_back(array.name);
  return position_among(names, name, flag);
}

std::vector<std::vector<std::string>> input_files(const Signature& signature,
                                                  const PipeRequest& request) {
  const std::vector<Signature::Array>& inputs = signature.inputs;
  std::vector<std::vector<std::string>> files(inputs.size());
  std::map<size_t, std::string> patterns;
  std::set<size_t> given;
  for (const auto& [name, pattern] : request.inputs) {
    const size_t input = position_of(inputs, name, "--in");
    if (!given.insert(input).second)
      fail<UsageError>("--in: ", name, " is given twice; for many files, give a pattern in quotes");
    if (is_constant_field(pattern)) continue;
    files[input] = files_matching(pattern);
    const bool is_plain =
        files[input] == std::vector{pattern} ||
        (pattern.starts_with('~') && pattern.find_first_of("*?[") == std::string::npos);
    if (!is_plain) patterns.emplace(input, name);
  }
  if (!patterns.empty()) {
    const size_t most = std::ranges::max_element(patterns, {}, [&](const auto& own) {
                          return files[own.first].size();
                        })->first;
    for (const auto& [input, name] : patterns) {
      if (input != most) files[input] = paired_with(files[most], name, files[input]);
    }
  }
  for (size_t input = 0; input < inputs.size(); ++input) {
    const std::string& name = inputs[input].name;
    if (!given.contains(input))
      fail<UsageError>("the pipeline has an input ", name, "; add --in ", name, "=FILE");
  }
  return files;
}

Array as_declared(const Signature& signature, size_t input, const std::string& path,
                  const Array& file) {
  const Signature::Array& declared = signature.inputs[input];
  const int rank = static_cast<int>(declared.axes.size());
  Array array = file.picture
                    ? io::about(path, [&] { return with_declared_axes(signature, declared, file); })
                    : file;
  Shape shape = array.extents();
  // A table's one row or column is a list.
  if (array.format == Format::csv && rank < array.rank) std::erase(shape, 1);
  if (array.format == Format::csv && shape.empty()) shape.resize(rank, 1);
  if (std::ssize(shape) != rank) {
    const bool is_colour = rank == 2 && shape.size() == 3 && (shape[2] == 3 || shape[2] == 4);
    const char* const advice = array.has_pages() ? "; --page N reads one page"
                               : is_colour
                                   ? "; 'halation-pipe run grey' makes a grey image of a colour one"
                                   : "";
    fail(path, " has shape ", io::shape_text(array.extents()), ", and ", declared.name, " has ",
         rank, rank == 1 ? " axis" : " axes", advice);
  }
  if (const std::optional<Array> holes = io::holes_of(array)) {
    if (is_integer(declared.type)) {
      fail(path, " has nodata, which a pipeline sees as NaN; declare ", declared.name,
           " f32, or add --plain-nodata");
    }
    array = io::with_nan_in(array, *holes);
  }
  // Decimal fractions are rounded in any case.
  const bool rounds = array.format == Format::csv && !is_integer(declared.type);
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

std::vector<uint64_t> param_values(const Checked& checked, bool needs_all) {
  const Signature& signature = checked.pipeline.signature();
  std::vector<std::string> names;
  names.reserve(signature.params.size());
  for (const Signature::Param& param : signature.params) names.push_back(param.name);
  std::map<size_t, std::string> given;
  for (const auto& [name, text] : checked.params)
    given[position_among(names, name, "--set")] = text;
  std::vector<uint64_t> values;
  for (const Signature::Param& param : signature.params) {
    const auto text = given.find(values.size());
    if (text == given.end() && !param.initial && needs_all) {
      fail<UsageError>("the param ", param.name, " has no default; add --set ", param.name,
                       "=NUMBER");
    }
    values.push_back(text != given.end() ? parsed(param, text->second) : param.initial.value_or(0));
  }
  return values;
}

}  // namespace halation::apps
