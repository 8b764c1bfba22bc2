// A linker for what Halide writes, and no more: x86-64 ELF objects, with no constructors or
// thread-local data, which do not call each other.
#pragma once

#include <vector>

#include "compiler/driver/image.h"

namespace halation::compiler {

// The plans with the objects that define their imports. `renames` has the runtime's names for
// Halide's functions.
Image link(Image plans, const std::vector<std::string>& objects,
           const std::map<std::string, std::string>& renames);

}  // namespace halation::compiler
