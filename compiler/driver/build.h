// From a source to a library: text, graph, plans, Halide, objects.
#pragma once

#include "compiler/driver/kernels.h"
#include "compiler/driver/processes.h"

namespace halation::compiler {

// A source that has passed its checks, and the choices of its .schedule file.
struct Program {
  explicit Program(const Source& text, const Source& schedule_text = {});

  // Throws a SourceError.
  [[nodiscard]] Plan plan(const Layout& layout) const;

  Source source;
  Graph graph;
  Schedule schedule;
};

// Those that this Halation was built with.
std::vector<Isa> built_isas();

struct LibraryOptions {
  std::string name;
  std::filesystem::path folder;
  std::vector<Isa> isas = built_isas();
  bool with_runtime = true;  // and its headers, so that the folder is all that a program needs
  bool listings = false;
};

// NAME.h and libNAME.a, for every layout, and the licences of what they hold.
void write_library(const Program& program, const LibraryOptions& options);

// A shared object for one layout and instruction set, whose pipeline is named "loaded". It takes
// the runtime from the program that loads it. `finish` is given the draft, before that appears.
void write_shared_object(const Program& program, const Layout& layout, Isa isa,
                         const std::filesystem::path& file,
                         void (*finish)(const std::filesystem::path&), Clock::time_point deadline);

}  // namespace halation::compiler
