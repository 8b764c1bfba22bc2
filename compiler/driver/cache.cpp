#include "compiler/driver/cache.h"

#include <dlfcn.h>

#include <cstdlib>
#include <fstream>

#include "compiler/driver/installation.h"
#include "compiler/driver/objects.h"

namespace halation::compiler {

namespace fs = std::filesystem;

namespace {

// The loader trusts a file, and a cut one ends the process with SIGBUS. So an entry ends with a
// hash of the rest, where the loader never looks.
constexpr size_t seal_bytes = sizeof(size_t);

std::string seal_of(std::string_view contents) {
  const size_t hash = std::hash<std::string_view>()(contents);
  return {reinterpret_cast<const char*>(&hash), seal_bytes};
}

// Null where it is missing or damaged.
void* open_entry(const fs::path& file) {
  const std::string all = read_file(file);
  const bool is_whole =
      all.size() > seal_bytes && all.ends_with(seal_of({all.data(), all.size() - seal_bytes}));
  return is_whole ? dlopen(file.c_str(), RTLD_NOW) : nullptr;
}

// Its pipeline is named "loaded", and takes the runtime from the program that loads it.
void write_entry(const Program& program, const Layout& layout, Isa isa, const fs::path& file,
                 const Limits& limits) {
  const WorkFolder work(file.parent_path());
  const fs::path unsealed = work.path() / file.filename();
  explaining_failure(program, [&] {
    Command link = compile_objects(program, "loaded", {layout}, {isa}, work, false, limits);
    link.insert(link.begin(), {"cc", "-shared", "-s", "-Wl,-Bsymbolic", "-o", unsealed,
                               "-Wl,--no-as-needed", "-lm"});
    run_in_subprocesses({{link}}, work, limits);
  });
  const std::string contents = read_file(unsealed);
  write_file(unsealed, contents + seal_of(contents));
  fs::rename(unsealed, file);
}

}  // namespace

fs::path cache_folder() {
  for (const auto& [variable, within] :
       {std::pair("HALATION_CACHE", ""), std::pair("XDG_CACHE_HOME", "halation"),
        std::pair("HOME", ".cache/halation")}) {
    const char* const value = std::getenv(variable);
    if (value != nullptr && *value != '\0') return fs::path(value) / within;
  }
  throw std::runtime_error(
      "there is no home folder to keep compiled pipelines in; set HALATION_CACHE");
}

const halation_pipeline* load(const Program& program, const Layout& layout, Isa isa,
                              const std::optional<fs::path>& kept_in, const Limits& limits) {
  if (!kept_in) return load(program, layout, isa, WorkFolder().path(), limits);
  const fs::path& folder = *kept_in;
  const std::string key =
      text_of(build_digest(), halide_target(isa), static_cast<int>(layout.channels),
              joined(layout.extents, "",
                     [](const auto& axis) { return text_of(' ', axis.first, '=', axis.second); }),
              '\n', schedule_text(program.schedule), '\n', program.source.text);
  const fs::path file =
      fs::absolute(folder) / text_of(std::hex, std::hash<std::string>()(key), ".so");
  void* loaded = open_entry(file);
  if (loaded == nullptr) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) {
      throw std::runtime_error(text_of("cannot keep compiled pipelines in ", folder.string(), ": ",
                                       error.message(), "; set HALATION_CACHE to another folder"));
    }
    write_entry(program, layout, isa, file, limits);
    loaded = dlopen(file.c_str(), RTLD_NOW);
  }
  if (loaded == nullptr) throw std::runtime_error(dlerror());
  return static_cast<const halation_pipeline*>(dlsym(loaded, "halation_pipeline_loaded_program"));
}

}  // namespace halation::compiler
