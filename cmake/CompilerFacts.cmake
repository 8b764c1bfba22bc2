# Writes HEADER, with what the pipeline compiler knows of its own build. The digest of its SOURCES
# keeps another compiler from taking this one's cached pipelines.
set(digests "${HALIDE_VERSION}")
foreach(source IN LISTS SOURCES)
  file(SHA256 ${source} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 digest "${digests}")
list(JOIN TARGETS "\", \"" TARGETS)
list(TRANSFORM ISAS PREPEND detail::Isa::)
list(JOIN ISAS ", " ISAS)
file(WRITE ${HEADER} "// Written by cmake/CompilerFacts.cmake.
#pragma once

#include \"runtime/core/kernel.h\"

namespace halation::compiler::facts {

inline constexpr const char* digest = \"${digest}\";
inline constexpr std::array targets{\"${TARGETS}\"};
inline constexpr auto isas = {${ISAS}};

}  // namespace halation::compiler::facts
")
