#include "compiler/driver/cache.h"

#include <dlfcn.h>

#include <cstdlib>
#include <fstream>

#include "kernels/compiler_facts.h"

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

std::string contents_of(const fs::path& file) {
  return text_of(std::ifstream(file, std::ios::binary).rdbuf());
}

void seal(const fs::path& file) {
  const std::string hash = seal_of(contents_of(file));
  if (!(std::ofstream(file, std::ios::binary | std::ios::app) << hash << std::flush))
    throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
}

// Null where it is missing or damaged.
void* open_entry(const fs::path& file) {
  const std::string all = contents_of(file);
  const bool is_whole =
      all.size() > seal_bytes && all.ends_with(seal_of({all.data(), all.size() - seal_bytes}));
  return is_whole ? dlopen(file.c_str(), RTLD_NOW) : nullptr;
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
                              const fs::path& folder, Clock::time_point deadline) {
  const std::string key = text_of(
      facts::digest, facts::targets[static_cast<int>(isa)], static_cast<int>(layout.channels),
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
    write_shared_object(program, layout, isa, file, seal, deadline);
    loaded = dlopen(file.c_str(), RTLD_NOW);
  }
  if (loaded == nullptr) throw std::runtime_error(dlerror());
  return static_cast<const halation_pipeline*>(dlsym(loaded, "halation_pipeline_loaded_program"));
}

}  // namespace halation::compiler
