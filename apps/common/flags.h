// What the flags that the apps share have asked for.
#pragma once

#include <string>
#include <vector>

#include "apps/io/array.h"
#include "apps/io/error.h"

namespace halation::apps {

using io::Array;
using io::fail;
using io::Format;
using io::UsageError;

enum class Layout { unstated, hwc, chw, nhwc, nchw };

inline bool is_channels_first(Layout layout) {
  return layout == Layout::chw || layout == Layout::nchw;
}

// Refuses a layout that has other axes than the array.
void check_layout(Layout layout, const Array& array);

struct Flags {
  halation_device device = HALATION_DEVICE_DEFAULT;
  int threads = 0, jobs = 0;
  bool time = false;
  io::ReadOptions reading;

  std::string output, out_dir;
  std::optional<Format> format;
  io::WriteOptions writing;

  std::optional<halation_type> type;
  bool normalize = false;
  std::vector<int> channels;
  std::optional<double> background;

  [[nodiscard]] int all_threads() const {
    return threads > 0 ? threads : halation_default_threads();
  }
};

}  // namespace halation::apps
