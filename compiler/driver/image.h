// Code and data that can be placed at any address: what the cache keeps, and this process loads.
//
//   plan_image   the plans as an image, which names its kernels as imports
//   link         adds the kernels' objects, so that only the runtime and libm are left to import
//   loader       maps it, and fills in the addresses
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace halation::compiler {

struct Image {
  // Its halation_pipeline comes first.
  std::string bytes;
  // Machine code runs from here, which is a multiple of the page size, to the end.
  uint64_t code_start = 0;
  // Words that are to hold an address, by their offset: that of another offset, or of a symbol.
  std::map<uint64_t, uint64_t> pointers;
  std::map<uint64_t, std::string> imports;
};

std::string serialized(const Image& image);
// It trusts its argument.
Image deserialized(const std::string& text);

// C that defines an image with no code, under this name.
std::string c_text(const Image& image, const std::string& name);

}  // namespace halation::compiler
