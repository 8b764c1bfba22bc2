#include "apps/io/stack.h"

#include "apps/io/array.h"

namespace halation::io {

Shape PageShape::extents() const {
  if (samples == 1) return {height, width};
  return is_planar ? Shape{samples, height, width} : Shape{height, width, samples};
}

// As tifffile does, this leaves out an axis of 1.
void Stack::add_axis(char letter, int64_t extent) {
  if (extent == 1) return;
  axes += letter;
  extents.push_back(extent);
}

int64_t Stack::frames() const {
  return static_cast<int64_t>(byte_count(1, extents));
}

bool looks_like_description(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.starts_with("ImageJ=") || text.starts_with("SCIFIO=") || text.starts_with("shape=") ||
         text.starts_with('{') || text.starts_with('<');
}

}  // namespace halation::io
