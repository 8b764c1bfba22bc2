// The windows of the named filters.
#pragma once

#include "halation/stencil.h"
#include "runtime/stencil/weights.h"

namespace halation::detail::stencil {

// How many axes the filter gives the image, or 0 where it leaves that open.
int axes_of(const halation_filter_spec& filter);

// `axes` is how many the image has.
Weights filter_weights(const halation_filter_spec& filter, int axes);

halation_filter_spec spec_of(int32_t kind, double parameter);

}  // namespace halation::detail::stencil
