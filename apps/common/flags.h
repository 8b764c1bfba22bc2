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
