// Filters that count each element by its cover: its alpha, or whether it is a number.
#pragma once

#include "contract/stencil.h"
#include "runtime/stencil/arithmetic.h"

namespace halation::detail::stencil {

struct Cover {
  contract::stencil::CoverRule rule;
  double opaque = 1, output_opaque = 1;
  std::vector<Window> derivatives = {};  // a gradient's two
};

// Nothing where a plain filter does what the options ask. A median is told to skip NaN by itself.
std::optional<Cover> cover_for(Window& window, Types types, const ImageLayout& layout,
                               const halation_stencil_options& options);

// Of the weights.
double sum_of(const Window& window);

}  // namespace halation::detail::stencil
