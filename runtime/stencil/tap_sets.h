// Cuts a window into the launches of the two-pass kernel that filter by it in turn.
#pragma once

#include "runtime/stencil/window.h"

namespace halation::detail::stencil {

// The two steps of generators/stencil/two_pass.h.
struct TapSets {
  Taps first, row;
};

// With `split_row`, the row's taps are a first step too.
std::vector<TapSets> tap_sets_for(const Window& window, bool split_row);

// The same for a minimum or a maximum, where a long line goes in several launches of a few taps.
std::vector<TapSets> extreme_tap_sets(const Window& window, bool split_row, bool on_cuda);

}  // namespace halation::detail::stencil
