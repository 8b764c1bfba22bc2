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

std::string variation_text(const Pass& pass, const Layout& layout) {
  return text_of(pass.number, ' ', pass.axes.size(), ' ', joined(pass.axes, " "), ' ',
                 static_cast<int>(layout.channels),
                 joined(layout.extents, "", [](const auto& axis) {
                   return text_of(' ', axis.first, ' ', axis.second);
                 }));
}

std::vector<std::string> request_words(const Program& program, const KernelJob& job,
                                       const fs::path& folder, bool listings) {
  return {folder / job.symbol,
          halide_target(job.isa),
          digest_of(*job.plan, *job.step),
          text_of(job.step - job.plan->steps.data()),
          text_of(static_cast<int>(job.variant)),
          text_of(listings),
          variation_text(program.pass, job.plan->layout)};
}

KernelRequest read_request(const std::vector<std::string>& words) {
  const auto number = [&](size_t index) { return std::stoi(words.at(index)); };
  const fs::path stem = words.at(0);
  std::istringstream variation(words.at(6));
  Pass pass;
  int cut = 0, channels = 0;
  variation >> pass.number >> cut;
  for (int axis = 0; cut > 0 && variation >> axis; --cut) pass.axes.insert(axis);
  variation >> channels;
  Layout layout{static_cast<Layout::Channels>(channels)};
  for (int axis = 0; variation >> axis;) variation >> layout.extents[axis];
  const Program program({source_file, read_file(stem.parent_path() / source_file)},
                        {schedule_file, read_file(stem.parent_path() / schedule_file)}, pass);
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
