// From plans to object files.
#pragma once

#include "compiler/driver/budget.h"
#include "compiler/driver/plan_image.h"
#include "compiler/driver/processes.h"
#include "compiler/driver/program.h"

namespace halation::compiler {

struct Compiled {
  Image plans;
  // The kernels' files. They call Halide's runtime by Halide's names.
  std::vector<std::string> objects;
};

Compiled compile_objects(const Program& program, const std::string& name, const Plans& planned,
                         const std::vector<Isa>& isas, const TemporaryDirectory& folder,
                         bool listings, const Limits& limits);

}  // namespace halation::compiler
