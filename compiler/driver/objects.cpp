#include "compiler/driver/objects.h"

#include <unistd.h>

#include <algorithm>

#include "compiler/driver/installation.h"
#include "compiler/driver/request.h"

namespace halation::compiler {

Compiled compile_objects(const Program& program, const std::string& name, const Plans& planned,
                         const std::vector<Isa>& isas, const TemporaryDirectory& folder,
                         bool listings, const Limits& limits) {
  const std::vector<Plan>& plans = planned.all;
  const std::vector<KernelJob> jobs = planned.jobs(name, isas);
  write_sources(program, folder.path());

  Compiled compiled{plan_image(program.graph, plans, jobs), {}};
  for (const KernelJob& job : jobs) compiled.objects.push_back(folder.path() / (job.symbol + ".o"));
  // A process plans once, and then forks for each kernel. So the plans go side by side only as far
  // as their kernels leave cores idle.
  const int most = std::max(limits.processes, 1);
  const int each =
      std::min(most, static_cast<int>((jobs.size() + plans.size() - 1) / plans.size()));
  Limits of_plans = limits;
  of_plans.processes = most / std::max(each, 1);
  std::vector<Command> commands;
  for (const Plan& plan : plans) {
    Command& lower =
        commands.emplace_back(request_words(program, plan, jobs, folder.path(), each, listings));
    lower.insert(lower.begin(), support_file("halation-lower"));
  }
  try {
    run_in_subprocesses(commands, folder, of_plans);
  } catch (const ProcessFailure& failure) {
    // What Halide prints is about our Funcs, and tells a user nothing.
    std::string log = std::filesystem::temp_directory_path() / "halation-XXXXXX.log";
    close(mkstemps(log.data(), 4));
    write_file(log, std::string(failure.what()) + '\n');
    throw std::runtime_error(text_of(
        program.sources[own_file].path,
        " is valid, but could not be compiled. Unless the disk or the memory is full, ",
        "that is a fault in Halation; storing a stage, in a .schedule file, may get round it. ",
        "The details are in ", log));
  }
  return compiled;
}

}  // namespace halation::compiler
