#include "compiler/driver/request.h"

#include "compiler/driver/files.h"
#include "compiler/driver/installation.h"
#include "compiler/planner/explain.h"

namespace halation::compiler {
namespace {

namespace fs = std::filesystem;

constexpr const char *source_file = "source.pipe", *schedule_file = "source.schedule";

// A kernel of another plan than the driver's would take other arguments.
std::string digest_of(const Plan& plan, const Step& step) {
  return std::to_string(
      std::hash<std::string>()(text_of(build_digest(), describe_plan(plan), joined(step.reads), ';',
                                       joined(step.extents), ';', joined(step.params))));
}

}  // namespace

void write_sources(const Program& program, const fs::path& folder) {
  write_file(folder / source_file, program.source.text);
  write_file(folder / schedule_file, schedule_text(program.schedule));
}

std::vector<std::string> request_words(const KernelJob& job, const fs::path& folder,
                                       bool listings) {
  std::vector<std::string> words{folder / job.symbol,
                                 halide_target(job.isa),
                                 digest_of(*job.plan, *job.step),
                                 text_of(job.step - job.plan->steps.data()),
                                 text_of(static_cast<int>(job.variant)),
                                 text_of(listings),
                                 text_of(static_cast<int>(job.plan->layout.channels))};
  for (const auto& [axis, extent] : job.plan->layout.extents)
    words.insert(words.end(), {text_of(axis), text_of(extent)});
  return words;
}

KernelRequest read_request(const std::vector<std::string>& words) {
  const auto number = [&](size_t index) { return std::stoi(words.at(index)); };
  const fs::path stem = words.at(0);
  Layout layout{static_cast<Layout::Channels>(number(6))};
  for (size_t next = 7; next < words.size(); next += 2)
    layout.extents[number(next)] = number(next + 1);
  const Program program({source_file, read_file(stem.parent_path() / source_file)},
                        {schedule_file, read_file(stem.parent_path() / schedule_file)});
  KernelRequest request{program.plan(layout),
                        static_cast<size_t>(number(3)),
                        static_cast<Variant>(number(4)),
                        words[1],
                        stem,
                        number(5) != 0};
  if (digest_of(request.plan, request.plan.steps.at(request.step)) != words[2]) {
    throw std::runtime_error("the source was planned differently the second time");
  }
  return request;
}

}  // namespace halation::compiler
