#include "compiler/driver/objects.h"

#include <unistd.h>

#include "compiler/driver/installation.h"
#include "compiler/driver/program_text.h"
#include "compiler/driver/request.h"

namespace halation::compiler {

namespace fs = std::filesystem;

std::vector<std::string> compile_objects(const Program& program, const std::string& name,
                                         const std::vector<Layout>& layouts,
                                         const std::vector<Isa>& isas, const WorkFolder& folder,
                                         bool listings, const Limits& limits) {
  std::vector<Plan> plans;
  plans.reserve(layouts.size());
  for (const Layout& layout : layouts) plans.push_back(program.plan(layout));
  const std::vector<KernelJob> jobs = kernel_jobs(name, plans, isas);
  write_sources(program, folder.path());

  std::vector<std::string> objects;
  std::vector<Task> tasks;
  for (const KernelJob& job : jobs) {
    objects.push_back(folder.path() / (job.symbol + ".o"));
    Command lower = request_words(job, folder.path(), listings);
    lower.insert(lower.begin(), support_file("halation-lower"));
    tasks.push_back(
        {lower,
         {"objcopy", "--redefine-syms=" + support_file("renames.txt").string(), objects.back()}});
  }
  const fs::path data = folder.path() / ("halation_pipeline_" + name + "_program.c");
  write_file(data, program_text(name, program.graph, plans, jobs));
  objects.push_back(fs::path(data).replace_extension("o"));
  tasks.push_back({{"cc", "-fPIC", "-I", support_file(""), "-c", data, "-o", objects.back()}});
  run_in_subprocesses(tasks, folder, limits);
  return objects;
}

void explaining_failure(const Program& program, const std::function<void()>& work) {
  try {
    work();
  } catch (const ProcessFailure& failure) {
    std::string log = fs::temp_directory_path() / "halation-XXXXXX.log";
    close(mkstemps(log.data(), 4));
    write_file(log, std::string(failure.what()) + '\n');
    throw std::runtime_error(text_of(
        program.source.path,
        " is valid, but could not be compiled. Unless the disk or the memory is full, ",
        "that is a fault in Halation; storing a stage, in a .schedule file, may get round it. ",
        "The details are in ", log));
  }
}

}  // namespace halation::compiler
