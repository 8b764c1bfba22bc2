#include "compiler/driver/request.h"

#include "compiler/driver/files.h"
#include "compiler/driver/installation.h"

namespace halation::compiler {
namespace {

namespace fs = std::filesystem;

constexpr const char *source_file = "sources", *schedule_file = "source.schedule";

// A kernel of another plan than the driver's would take other arguments.
std::string digest_of(const Plan& plan) {
  const auto arguments = [](const Step& step) {
    return text_of(joined(step.reads), ';', joined(step.extents), ';', joined(step.params), ';',
                   joined(step.writes), ';', step.tiling.least.columns, ';',
                   step.tiling.shared.columns, ';', step.tiling.shared.rows);
  };
  return std::to_string(
      std::hash<std::string>()(text_of(build_digest(), joined(plan.steps, "\n", arguments))));
}

}  // namespace

void write_sources(const Program& program, const fs::path& folder) {
  write_file(folder / source_file, program.texts());
  write_file(folder / schedule_file, schedule_text(program.schedule));
}

std::string variation_text(const Pass& pass, const Layout& layout) {
  const auto pairs = [](const std::map<int, int64_t>& values) {
    return text_of(' ', values.size(), joined(values, "", [](const auto& each) {
                     return text_of(' ', each.first, ' ', each.second);
                   }));
  };
  return text_of(pass.number, ' ', pass.axes.size(), ' ', joined(pass.axes, " "), ' ',
                 layout.on_cuda, ' ', static_cast<int>(layout.channels), pairs(layout.extents),
                 pairs(layout.params));
}

std::vector<std::string> request_words(const Program& program, const Plan& plan,
                                       const std::vector<KernelJob>& jobs, const fs::path& folder,
                                       int processes, bool listings) {
  std::vector<std::string> words{folder, variation_text(program.pass, plan.layout), digest_of(plan),
                                 text_of(processes), text_of(listings)};
  for (const KernelJob& job : jobs) {
    if (job.plan != &plan) continue;
    words.insert(words.end(),
                 {text_of(job.step - plan.steps.data()), text_of(static_cast<int>(job.variant)),
                  halide_target(job.isa), job.symbol});
  }
  return words;
}

Request read_request(const std::vector<std::string>& words) {
  const auto number = [&](size_t index) { return std::stoi(words.at(index)); };
  const fs::path folder = words.at(0);
  std::istringstream variation(words.at(1));
  Pass pass;
  Layout layout;
  int cut = 0, channels = 0;
  variation >> pass.number >> cut;
  for (int axis = 0; cut > 0 && variation >> axis; --cut) pass.axes.insert(axis);
  variation >> layout.on_cuda >> channels;
  layout.channels = static_cast<Layout::Channels>(channels);
  for (std::map<int, int64_t>* values : {&layout.extents, &layout.params}) {
    int count = 0;
    variation >> count;
    for (int key = 0; count > 0 && variation >> key; --count) variation >> (*values)[key];
  }
  const Sources sources = sources_in(read_file(folder / source_file));
  const Program program(
      sources.at(own_file), {schedule_file, read_file(folder / schedule_file)},
      {sources.at(given_file), Sources(sources.begin() + given_file + 1, sources.end())}, pass);
  Request request{program.plan(layout), {}, number(3), number(4) != 0};
  if (digest_of(request.plan) != words[2]) {
    throw std::runtime_error("the source was planned differently the second time");
  }
  for (size_t first = 5; first < words.size(); first += 4) {
    request.kernels.push_back({static_cast<size_t>(number(first)),
                               static_cast<Variant>(number(first + 1)), words.at(first + 2),
                               folder / words.at(first + 3)});
  }
  return request;
}

}  // namespace halation::compiler
