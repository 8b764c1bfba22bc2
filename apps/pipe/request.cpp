#include "apps/pipe/request.h"

#include <iostream>

#include "apps/io/stream.h"

namespace halation::apps {
namespace {

// One byte past the limit is enough for the lexer to refuse it.
compiler::Source read_source(const std::string& path) {
  return {path, io::about(path, [&] {
            return io::Input(path).read_text(compiler::max_source_bytes + 1);
          })};
}

}  // namespace

std::filesystem::path schedule_path(const PipeRequest& request) {
  if (!request.schedule.empty()) return request.schedule;
  return std::filesystem::path(request.source).replace_extension("schedule");
}

compiler::Pipeline read_pipeline(const PipeRequest& request) {
  const compiler::Source source = read_source(request.source);
  const std::filesystem::path schedule = schedule_path(request);
  std::error_code absent;
  const bool is_empty = std::filesystem::file_size(schedule, absent) == 0;
  const bool has_schedule =
      !is_empty && (!request.schedule.empty() || std::filesystem::exists(schedule));
  compiler::Pipeline pipeline(source, has_schedule ? read_source(schedule) : compiler::Source{});
  for (const std::string& warning : pipeline.warnings()) std::cerr << warning << '\n';
  return pipeline;
}

}  // namespace halation::apps
