// A mask's kernel stores its tests, as a map does.
#include "generators/pipeline/lower.h"

namespace halation::generators::pipeline {

Halide::Pipeline lower(const Kernel& kernel, const Halide::Target& target,
                       const compiler::Mask& mask) {
  return lower(kernel, target, compiler::Map{mask.test});
}

}  // namespace halation::generators::pipeline
