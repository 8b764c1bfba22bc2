// How the stand-in driver runs a module. tests/opencl/ does it on PoCL, and idle.cpp does nothing.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace halation::test::stand_in {

using Extents = std::array<size_t, 3>;

// It is complete on return, and says whether it ran. Each of `arguments` points at a scalar or at a
// pointer.
using EntryPoint = std::function<bool(const Extents& blocks, const Extents& threads,
                                      size_t shared_bytes, void* const* arguments)>;
using Code = std::map<std::string, EntryPoint>;

bool can_run_code();

// Nothing where it does not compile.
std::optional<Code> compile(const char* source);

}  // namespace halation::test::stand_in
