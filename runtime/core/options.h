// Reads an option struct that may have been compiled against an older, shorter definition.
#pragma once

#include <cstring>

#include "runtime/core/error.h"

namespace halation::detail {

// Members past the caller's struct_size keep their defaults.
template <class Options>
Options read_options(const Options* given, Options defaults, const char* name) {
  if (given == nullptr) return defaults;
  if (given->struct_size < sizeof(size_t) || given->struct_size > sizeof(Options)) {
    refuse(name, ".struct_size is ", given->struct_size, " and this library's is ", sizeof(Options),
           "; start from the struct's _defaults() function");
  }
  std::memcpy(&defaults, given, given->struct_size);
  return defaults;
}

}  // namespace halation::detail
