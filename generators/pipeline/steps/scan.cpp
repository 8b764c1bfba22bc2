// A scan's kernel stores its terms, as a map does. generators/partials/ has the one that sums them.
#include "generators/pipeline/lower.h"

namespace halation::generators::pipeline {

Halide::Pipeline lower(const Kernel& kernel, const Halide::Target& target,
                       const compiler::Scan& scan) {
  return lower(kernel, target, compiler::Map{scan.term});
}

}  // namespace halation::generators::pipeline
