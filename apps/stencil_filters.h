// The words of halation-stencil's --filter.
#pragma once

#include <string>
#include <string_view>

#include "halation/stencil.hpp"

namespace halation::apps {

struct NamedFilter {
  Filter filter;
  double cost;  // roughly, in multiply-adds an element
  int fewest_axes;
};

// Such as gaussian:2.
NamedFilter parse_filter(std::string_view text);

std::string filter_names();

}  // namespace halation::apps
