# Writes OUTPUT, which defines what compiler/driver/installation.h declares of the compiler's own build.
set(digests "${HALIDE_VERSION}")
foreach(source IN LISTS SOURCES)
  file(SHA256 ${source} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 digest "${digests}")
list(JOIN TARGETS "\", \"" TARGETS)
list(TRANSFORM ISAS PREPEND contract::Isa::)
list(JOIN ISAS ", " ISAS)
file(WRITE ${OUTPUT} "// Written by cmake/CompilerFacts.cmake.
#include \"compiler/driver/installation.h\"

namespace halation::compiler {

const char* build_digest() { return \"${digest}\"; }
const char* halide_target(contract::Isa isa) { return std::array{\"${TARGETS}\"}.at(static_cast<size_t>(isa)); }
std::vector<contract::Isa> built_isas() { return {${ISAS}}; }

}
")
