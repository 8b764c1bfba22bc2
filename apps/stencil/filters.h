// The words of halation-stencil's --filter.
#pragma once

#include <string>
#include <string_view>

#include "apps/stencil/window.h"

namespace halation::apps {

// Such as gaussian:2.
Window parse_filter(std::string_view text);

std::string filter_names();

}  // namespace halation::apps
