// Filters one file: chooses the result's type, and minds its alpha and nodata.
#pragma once

#include "apps/common/job.h"
#include "apps/stencil/window.h"

namespace halation::apps {

struct Filtering {
  Window window;
  Layout layout;
  bool is_volume;
  std::optional<halation_nan_rule> nan_rule;
  // The flags' options, for an image of so many axes.
  std::function<StencilOptions(int)> options_for;
};

void filter_file(const Filtering& filtering, Job& job);

}  // namespace halation::apps
