#include "compiler/driver/library.h"

#include <algorithm>
#include <regex>

#include "compiler/driver/header_text.h"
#include "compiler/driver/installation.h"
#include "compiler/driver/objects.h"

namespace halation::compiler {
namespace {

namespace fs = std::filesystem;

std::vector<Isa> isas_named(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (std::ranges::find(contract::isa_names, name) != contract::isa_names.end()) continue;
    throw std::invalid_argument(text_of("there is no instruction set '", name, "'; there are ",
                                        joined(contract::isa_names)));
  }
  std::vector<Isa> isas = built_isas();
  std::erase_if(isas, [&](Isa isa) {
    return !names.empty() &&
           std::ranges::count(names, contract::isa_names[static_cast<int>(isa)]) == 0;
  });
  if (isas.empty()) throw std::runtime_error("this Halation was built without " + joined(names));
  return isas;
}

// Refuses to replace a file that lacks these words, since Halation did not write it.
void require_own(const fs::path& file, const std::string& words) {
  std::error_code absent;
  if (!fs::exists(file, absent)) return;
  if (read_file(file).find(words) != std::string_view::npos) return;
  throw std::runtime_error(file.string() +
                           " is in the way, and halation-pipe did not write it; move it, or give "
                           "another --name or --out-dir");
}

// Only the system's compiler knows which headers and macros its library has.
void require_usable_names(const std::string& name, const Graph& graph,
                          const TemporaryDirectory& folder, const Limits& limits) {
  const fs::path probe = folder.path() / "probe";
  fs::create_directory(probe);
  write_file(probe / (name + ".h"), "#error " + std::string(name_clash_mark) + "the pipeline\n");
  write_file(probe / "names.c", name_probe_text(name, graph));
  try {
    run_in_subprocesses(
        {{"cc", "-D_GNU_SOURCE", "-w", "-fsyntax-only", "-I", probe, probe / "names.c"}}, folder,
        limits);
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

// Adds the plans and the kernels to an archive.
void pack(const Compiled& compiled, const std::string& symbol, const fs::path& archive,
          const TemporaryDirectory& work, const Limits& limits) {
  const fs::path source = work.path() / (symbol + ".c"), object = work.path() / (symbol + ".o");
  write_file(source, c_text(compiled.plans, symbol));
  std::vector<Command> steps{{"cc", "-fPIC", "-c", source, "-o", object}};
  Command last{"ar", "qcs", archive, object};
  for (const std::string& kernel : compiled.objects) {
    steps.push_back({"objcopy", "--redefine-syms=" + support_file("renames.txt").string(), kernel});
    last.push_back(kernel);
  }
  run_in_subprocesses(steps, work, limits);
  run_in_subprocesses({last}, work, limits);
}

}  // namespace

void write_library(const Program& program, const LibraryOptions& options) {
  if (identifier(options.name) != options.name) {
    throw std::invalid_argument(
        "the name must be a letter, and then letters, digits and underscores");
  }
  const std::vector<Isa> isas = isas_named(options.isas);
  fs::create_directories(options.folder);
  const TemporaryDirectory work(options.folder);
  const std::string archive = "lib" + options.name + ".a";
  const std::string header = options.name + ".h";
  const std::string notices = options.name + ".notices.txt";
  require_own(options.folder / header, "/* Written by halation-pipe.");
  const std::string symbol = "halation_pipeline_" + options.name + "_program";
  require_own(options.folder / archive, symbol);
  require_own(options.folder / notices, "== Halation ==");
  require_usable_names(options.name, program.graph, work, options.limits);
  if (options.with_runtime) fs::copy_file(support_file("libruntime.a"), work.path() / archive);
  pack(compile_objects(program, options.name, library_plans(program, isas), isas, work,
                       options.listings, options.limits),
       symbol, work.path() / archive, work, options.limits);
  write_file(work.path() / header, header_text(options.name, program.graph));
  fs::copy_file(support_file("notices.txt"), work.path() / notices);
  if (options.with_runtime) {
    fs::copy(support_file("include"), options.folder,
             fs::copy_options::recursive | fs::copy_options::overwrite_existing);
  }
  for (const fs::path& file : std::vector<fs::path>(fs::directory_iterator(work.path()), {})) {
    if (std::set<fs::path>{".a", ".h", ".txt", ".stmt", ".s", ".ptx"}.contains(file.extension())) {
      fs::rename(file, options.folder / file.filename());
    }
  }
}

}  // namespace halation::compiler
