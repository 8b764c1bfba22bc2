// Writes a family's kernel table, which is all that the runtime knows of its kernels.
//
// Each Generator becomes a struct, with a member for each argument of any of its variants:
//
//   Input<int> width{"width"};            int64_t width;
//   Input<Buffer<>> input{"input"};       Buffer input;
//   weight0, weight1, ...                 std::array<double, 25> weight;
//   x_as_32, x_as_64                      Buffer x;     the same memory, as each of those types
//
// A scalar is converted to the type that its variant takes. A member that some variant lacks has a
// default, so the compiler warns of any other that a call leaves out. The struct's find() looks a
// variant up by its operation, type and layout.
#pragma once

#include <filesystem>
#include <string>

namespace halation::generators {

// cmake/Kernels.cmake writes the manifest. `family` is the runtime's namespace.
void write_table(const std::filesystem::path& manifest, const std::string& family,
                 const std::string& stem);

}  // namespace halation::generators
