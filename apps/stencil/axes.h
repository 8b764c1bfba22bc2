// Which of a file's axes a filter runs along.
#pragma once

#include "apps/common/flags.h"

namespace halation::apps {

// The library filters the last axes, or those before a last one of channels.
struct FilteredAxes {
  std::vector<int> order;  // that puts them there
  bool has_channels_last;
  io::SharedPicture picture;  // the file's, or what the flags have said of its axes
};

// Refuses axes that could be meant in two ways, unless the filter `is_pointwise`.
FilteredAxes filtered_axes(const Array& file, Layout layout, bool is_volume, bool is_pointwise);

}  // namespace halation::apps
