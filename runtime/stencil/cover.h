// Filters that count each element by its alpha.
#pragma once

#include "contract/stencil.h"
#include "runtime/stencil/arithmetic.h"

namespace halation::detail::stencil {

struct Cover {
  contract::stencil::CoverRule rule;
  double opaque = 1, output_opaque = 1;
  std::vector<Window> derivatives = {};  // a gradient's two
};

// Nothing where a plain filter does what the options ask. The window is told to skip NaN by itself.
std::optional<Cover> cover_for(Window& window, Types types, const ImageLayout& layout,
                               const Border& border, const halation_stencil_options& options);

}  // namespace halation::detail::stencil
