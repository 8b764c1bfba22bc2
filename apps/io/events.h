// Events in files: CSV, or a structured .npy, with the columns x, y, attribute and value.
#pragma once

#include <string>

#include "apps/io/array.h"

namespace halation::io {

struct EventColumns {
  Array x, y, attribute, value;
};

EventColumns read_events(const std::string& path);

}  // namespace halation::io
