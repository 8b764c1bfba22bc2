// What code may assume, where it is compiled for a call.
#pragma once

#include "compiler/planner/params.h"
#include "halation/core.h"

namespace halation::compiler {

// All of a call that its plans depend on. The maps are by axis.
struct CallSizes {
  std::vector<int64_t> channels;
  std::map<int, int64_t> short_axes, sorted_axes;
  WindowSizes windows;

  auto operator<=>(const CallSizes&) const = default;
};

// `params` may be null.
CallSizes sizes_of(const Graph& graph, const std::vector<halation_view>& inputs,
                   const void* const* params);
// None that comes of a value which a call would refuse.
WindowSizes windows_of(const Graph& graph, const void* const* params);

// The last assumes nothing of the short axes.
std::vector<Layout> layouts_for(const Graph& graph, const CallSizes& sizes, halation_device device);

}  // namespace halation::compiler
