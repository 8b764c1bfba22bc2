#include "apps/pipe/request.h"

#include <algorithm>
#include <iostream>
#include <sstream>

#include "apps/io/number_text.h"
#include "apps/io/stream.h"
#include "apps/pipe/operands.h"

namespace halation::apps {
namespace {

// One byte past the limit is enough for the lexer to refuse it.
compiler::Source read_source(const std::string& path) {
  return {path, io::about(path, [&] {
            return io::Input(path).read_text(compiler::max_source_bytes + 1);
          })};
}

// As the language writes it, so that nothing but a number gets into the source.
std::string number_text(const std::string& name, const std::string& text) {
  if (const auto whole = io::parse_number<int64_t>(text)) return std::to_string(*whole);
  if (const auto whole = io::parse_number<uint64_t>(text)) return std::to_string(*whole);
  const std::optional<double> real = io::parse_number<double>(text);
  if (!real) fail<UsageError>("--set ", name, ": ", io::excerpt(text), " is not a number");
  std::ostringstream digits;
  digits.precision(17);
  digits << std::showpoint << *real;
  return digits.str();
}

}  // namespace

Array Checked::read_input(Batch& batch, const std::string& path) const {
  return samples.contains(path) ? samples.at(path) : batch.read(path, Batch::Operand::input);
}

// A folder of that name is no source, and may well be where the results go.
bool names_library(const PipeRequest& request) {
  std::error_code absent;
  return compiler::identifier(request.source) == request.source &&
         (!std::filesystem::exists(request.source, absent) ||
          std::filesystem::is_directory(request.source, absent));
}

std::filesystem::path source_path(const PipeRequest& request) {
  if (!names_library(request)) return request.source;
  std::vector<std::string> known;
  for (const std::filesystem::path& file : compiler::library_files()) {
    if (known.emplace_back(file.stem()) == request.source) return file;
  }
  const std::string own = request.source + ".pipe";
  if (std::error_code absent; std::filesystem::exists(own, absent)) known = {};
  fail(io::excerpt(request.source), " is no file, and none of the library's pipelines",
       compiler::suggestion(
           request.source, known,
           known.empty() ? "; did you mean '" + own + "'?" : "; 'halation-pipe list' names them"));
}

std::filesystem::path schedule_path(const PipeRequest& request) {
  if (!request.schedule.empty() || names_library(request)) return request.schedule;
  return std::filesystem::path(request.source).replace_extension("schedule");
}

Checked read_pipeline(const PipeRequest& request, Batch& batch) {
  const compiler::Source source = read_source(source_path(request));
  compiler::Source given{"the command line", request.declared_inputs};
  const compiler::Blanks blanks = blanks_of(source, {given});
  Assignments params;
  for (const auto& [name, text] : request.numbers) {
    if (std::ranges::count(blanks.constants, name) > 0) {
      given.text += "const " + name + " = " + number_text(name, text) + '\n';
    } else {
      params.emplace_back(name, text);
    }
  }
  std::map<std::string, Array> samples;
  for (const compiler::Blanks::Input& input : blanks.inputs) {
    const auto file =
        std::ranges::find(request.inputs, input.name, &Assignments::value_type::first);
    if (file == request.inputs.end() || is_constant_field(file->second)) continue;
    const std::string path = files_matching(file->second).front();
    if (!samples.contains(path)) samples.emplace(path, batch.read(path, Batch::Operand::input));
    const Array& sample = samples.at(path);
    given.text += input.declaration(static_cast<halation_type>(sample.type), sample.rank);
  }
  const std::filesystem::path schedule = schedule_path(request);
  std::error_code absent;
  const bool is_empty = std::filesystem::file_size(schedule, absent) == 0;
  const bool has_schedule =
      !is_empty && (!request.schedule.empty() || std::filesystem::exists(schedule));
  const auto with_given = [source, given, used = blanks.used,
                           choices = has_schedule ? read_source(schedule)
                                                  : compiler::Source{}](const std::string& more) {
    return compiler::Pipeline(source, choices, {{given.path, given.text + '\n' + more}, used});
  };
  const compiler::Pipeline pipeline = with_given("");
  for (const std::string& warning : pipeline.warnings()) std::cerr << warning << '\n';
  return {pipeline, params, blanks.used, samples, with_given};
}

}  // namespace halation::apps
