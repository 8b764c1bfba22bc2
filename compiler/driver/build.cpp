#include "compiler/driver/build.h"

#include <dlfcn.h>
#include <unistd.h>

#include <fstream>
#include <regex>

#include "compiler/check/checker.h"
#include "compiler/driver/header_text.h"
#include "compiler/driver/program_text.h"
#include "kernels/compiler_facts.h"

namespace halation::compiler {
namespace {

namespace fs = std::filesystem;

// Beside the programs, in the build tree and once installed.
fs::path support(const std::string& file) {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/halation" / file;
}

void write_text(const fs::path& file, const std::string& text) {
  std::ofstream out(file);
  if (!(out << text << std::flush)) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
  }
}

decltype(&halation_compile_kernel) open_halide() {
  void* const module = dlopen(support("libcompiler.so").c_str(), RTLD_LAZY);
  if (module == nullptr) {
    throw std::runtime_error(text_of("compiling a pipeline needs Halide: ", dlerror()));
  }
  return reinterpret_cast<decltype(&halation_compile_kernel)>(
      dlsym(module, "halation_compile_kernel"));
}

// Returns the objects, with the plans' own.
std::vector<std::string> compile_objects(const Program& program, const std::string& name,
                                         const std::vector<Layout>& layouts,
                                         const std::vector<Isa>& isas, const fs::path& folder,
                                         bool listings, Clock::time_point deadline) {
  std::vector<Plan> plans;
  plans.reserve(layouts.size());
  for (const Layout& layout : layouts) plans.push_back(program.plan(layout));
  const std::vector<KernelJob> jobs = kernel_jobs(name, plans, isas);
  const auto compile = open_halide();

  std::vector<std::string> objects;
  std::vector<std::function<void()>> tasks;
  for (const KernelJob& job : jobs) {
    objects.push_back(folder / (job.symbol + ".o"));
    tasks.emplace_back([&, object = objects.back()] {
      compile(job, facts::targets[static_cast<int>(job.isa)], folder / job.symbol, listings);
      become({"objcopy", "--redefine-syms=" + support("renames.txt").string(), object});
    });
  }
  const fs::path data = folder / ("halation_pipeline_" + name + "_program.c");
  write_text(data, program_text(name, program.graph, plans, jobs));
  objects.push_back(fs::path(data).replace_extension("o"));
  tasks.emplace_back(
      [&] { become({"cc", "-fPIC", "-I", support(""), "-c", data, "-o", objects.back()}); });
  run_apart(tasks, folder, deadline);
  return objects;
}

void run_tool(std::vector<std::string> command, const std::vector<std::string>& objects,
              const fs::path& folder) {
  command.insert(command.end(), objects.begin(), objects.end());
  run_apart({[&] { become(command); }}, folder, Clock::time_point::max());
}

// What Halide prints is about our Funcs, and tells a user nothing.
void explaining_failure(const Program& program, const std::function<void()>& work) {
  try {
    work();
  } catch (const ProcessFailure& failure) {
    const std::string printed = failure.what();
    if (printed.starts_with("compiling a pipeline needs"))
      throw std::runtime_error(printed.substr(0, printed.find('\n')));
    std::string log = fs::temp_directory_path() / "halation-XXXXXX.log";
    close(mkstemps(log.data(), 4));
    write_text(log, printed + '\n');
    throw std::runtime_error(text_of(
        program.source.path,
        " is valid, but could not be compiled. Unless the disk or the memory is full, ",
        "that is a fault in Halation; storing a stage, in a .schedule file, may get round it. ",
        "The details are in ", log));
  }
}

// Refuses to replace a file that lacks these words, since Halation did not write it.
void require_own(const fs::path& file, const std::string& words) {
  std::error_code absent;
  if (!fs::exists(file, absent)) return;
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  if (text.view().find(words) != std::string_view::npos) return;
  throw std::runtime_error(file.string() +
                           " is in the way, and halation-pipe did not write it; move it, or give "
                           "another --name or --out-dir");
}

// Only the system's compiler knows which headers and macros its library has.
void require_usable_names(const std::string& name, const Graph& graph, const fs::path& folder) {
  const fs::path probe = folder / "probe";
  fs::create_directory(probe);
  write_text(probe / (name + ".h"), "#error " + std::string(name_clash_mark) + "the pipeline\n");
  write_text(probe / "names.c", name_probe_text(name, graph));
  try {
    run_tool({"cc", "-D_GNU_SOURCE", "-w", "-fsyntax-only", "-I", probe, probe / "names.c"}, {},
             folder);
  } catch (const ProcessFailure& failure) {
    std::cmatch found;
    if (!std::regex_search(
            failure.what(), found,
            std::regex(std::string(name_clash_mark) + R"((the pipeline|param \w+))")))
      throw;
    throw std::runtime_error(found[1] == "the pipeline"
                                 ? "C's library has a header or macro called " + name +
                                       "; give the pipeline another name, with --name"
                                 : "C's library has a macro with the name of " + found.str(1) +
                                       "; rename the param");
  }
}

}  // namespace

Program::Program(const Source& text, const Source& schedule_text)
    : source(text),
      graph(located(text, [&] { return check(text.text); })),
      schedule(located(schedule_text, [&] { return parse_schedule(schedule_text.text, graph); })) {}

Plan Program::plan(const Layout& layout) const {
  return located(source, [&] { return make_plan(graph, layout, schedule); });
}

std::vector<Isa> built_isas() {
  return facts::isas;
}

void write_library(const Program& program, const LibraryOptions& options) {
  fs::create_directories(options.folder);
  const TemporaryFolder work(options.folder);
  const std::string archive = "lib" + options.name + ".a";
  const std::string header = options.name + ".h";
  const std::string notices = options.name + ".notices.txt";
  require_own(options.folder / header, "/* Written by halation-pipe.");
  require_own(options.folder / archive, "halation_pipeline_" + options.name + "_program");
  require_own(options.folder / notices, "== Halation ==");
  explaining_failure(program, [&] {
    require_usable_names(options.name, program.graph, work.path());
    const std::vector<std::string> objects =
        compile_objects(program, options.name, library_layouts(program.graph), options.isas,
                        work.path(), options.listings, Clock::time_point::max());
    if (options.with_runtime) fs::copy_file(support("libruntime.a"), work.path() / archive);
    run_tool({"ar", "qcs", work.path() / archive}, objects, work.path());
  });
  write_text(work.path() / header, header_text(options.name, program.graph));
  fs::copy_file(support("notices.txt"), work.path() / notices);
  if (options.with_runtime) {
    fs::copy(support("include"), options.folder,
             fs::copy_options::recursive | fs::copy_options::overwrite_existing);
  }
  for (const fs::path& file : std::vector<fs::path>(fs::directory_iterator(work.path()), {})) {
    if (std::set<fs::path>{".a", ".h", ".txt", ".stmt", ".s", ".ptx"}.contains(file.extension())) {
      fs::rename(file, options.folder / file.filename());
    }
  }
}

void write_shared_object(const Program& program, const Layout& layout, Isa isa,
                         const fs::path& file, void (*finish)(const fs::path&),
                         Clock::time_point deadline) {
  const TemporaryFolder work(file.parent_path());
  const fs::path draft = work.path() / file.filename();
  explaining_failure(program, [&] {
    run_tool({"cc", "-shared", "-s", "-Wl,-Bsymbolic", "-o", draft, "-Wl,--no-as-needed", "-lm"},
             compile_objects(program, "loaded", {layout}, {isa}, work.path(), false, deadline),
             work.path());
  });
  finish(draft);
  fs::rename(draft, file);
}

}  // namespace halation::compiler
