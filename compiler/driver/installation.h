// What the compiler knows of its own build, and where its other files are.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "contract/isa.h"

namespace halation::compiler {

// In halation/ beside this library, in the build tree and once installed.
std::filesystem::path support_file(const std::string& name);

// cmake/CompilerFacts.cmake writes these three. The digest is of the compiler's sources, and keeps
// another compiler from taking this one's cached pipelines.
const char* build_digest();
const char* halide_target(contract::Isa isa);
std::vector<contract::Isa> built_isas();

}  // namespace halation::compiler
