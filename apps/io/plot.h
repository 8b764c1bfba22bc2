// A bar chart of counts by attribute, as SVG.
#pragma once

#include "apps/io/array.h"

namespace halation::io {

// `table` is dense rows of attribute and count, as i64 or u64. Where there are too many to draw,
// neighbours share a bar, which shows the largest of their counts.
std::string plot_counts(const Array& table, std::string_view title);

}  // namespace halation::io
