// Brings the part of an image that a tile reads into the form that a kernel takes.
#pragma once

#include <utility>

#include "runtime/stencil/box.h"

namespace halation::detail::stencil {

// Two areas of scratch, handed out in turn, so that each step can read what the last one wrote.
class Scratch {
 public:
  Scratch(void* first, void* second) : next_(first), last_(second) {}

  View take(int type, const Point& shape) {
    std::swap(next_, last_);
    return dense_image(last_, type, shape);
  }

 private:
  void *next_, *last_;
};

struct Border {
  int32_t mode;
  int type;  // that the kernel reads
  uint64_t fill_bits;
};

// The caller's own memory where that serves. Otherwise it is converted where its type or strides
// are not the kernel's, and padded where `wanted` leaves the image. No scratch area is larger than
// that.
View source_for(const Launcher& launcher, const View& image, const Box& wanted,
                const Border& border, Scratch& scratch);

}  // namespace halation::detail::stencil
