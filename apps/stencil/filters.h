// The words of halation-stencil's --filter, and of the flags that go with it.
#pragma once

#include <functional>
#include <string>

#include "apps/stencil/window.h"

namespace halation::apps {

// As they were typed. Those that are absent are empty.
struct FilterWords {
  std::string filter, footprint, order, truncate;
};

// `read_mask` reads a footprint that is rows of numbers, or a file.
Window parse_filter(const FilterWords& words, const std::function<Array()>& read_mask);

std::string filter_names();

}  // namespace halation::apps
