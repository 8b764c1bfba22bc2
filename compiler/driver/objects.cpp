#include "compiler/driver/objects.h"

#include <unistd.h>

#include "compiler/driver/installation.h"
#include "compiler/driver/request.h"

namespace halation::compiler {

Compiled compile_objects(const Program& program, const std::string& name,
                         const std::vector<Layout>& layouts, const std::vector<Isa>& isas,
                         const TemporaryDirectory& folder, bool listings, const Limits& limits) {
  std::vector<Plan> plans;
  plans.reserve(layouts.size());
  for (const Layout& layout : layouts) plans.push_back(program.plan(layout));
  const std::vector<KernelJob> jobs = kernel_jobs(name, plans, isas);
  write_sources(program, folder.path());

  Compiled compiled{plan_image(program.graph, plans, jobs), {}};
  std::vector<Command> commands;
  for (const KernelJob& job : jobs) {
    compiled.objects.push_back(folder.path() / (job.symbol + ".o"));
    Command& lower = commands.emplace_back(request_words(program, job, folder.path(), listings));
    lower.insert(lower.begin(), support_file("halation-lower"));
  }
  try {
    run_in_subprocesses(commands, folder, limits);
  } catch (const ProcessFailure& failure) {
    // What Halide prints is about our Funcs, and tells a user nothing.
    std::string log = std::filesystem::temp_directory_path() / "halation-XXXXXX.log";
    close(mkstemps(log.data(), 4));
    write_file(log, std::string(failure.what()) + '\n');
    throw std::runtime_error(text_of(
        program.source.path,
        " is valid, but could not be compiled. Unless the disk or the memory is full, ",
        "that is a fault in Halation; storing a stage, in a .schedule file, may get round it. ",
        "The details are in ", log));
  }
  return compiled;
}

}  // namespace halation::compiler
