// A pipeline as a header and a static library.
#pragma once

#include "compiler/driver/program.h"
#include "halation/compiler.hpp"

namespace halation::compiler {

void write_library(const Program& program, const LibraryOptions& options);

}  // namespace halation::compiler
