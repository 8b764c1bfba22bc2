// Brings the part of an image that a tile reads into the form that a kernel takes.
#pragma once

#include <functional>

#include "runtime/stencil/scratch.h"

namespace halation::detail::stencil {

// A small image that gives the same source as the whole one, once it is padded. Along each axis it
// is `head`, and then the image's first `tail` indices, which only wrapping needs.
struct Excerpt {
  // It is no smaller than `least` where the image is not, and no larger than what is wanted.
  Excerpt(const Point& image, const Box& wanted, const Border& border, const Point& least = {});

  [[nodiscard]] Point shape() const;
  // `write` gets each box of the image that it holds, and that box's place in `whole`.
  void fill(const View& whole, const std::function<void(const Box&, const View&)>& write) const;
  // The caller's own memory where that serves. Otherwise it is converted into the next scratch.
  [[nodiscard]] View of(const Launcher& launcher, const View& image, int type,
                        Scratch& scratch) const;

  Box head;
  Point tail{};
  Point origin{};  // where what is wanted starts in it
};

// The image from `origin` on, continued to this shape, in the next scratch.
View padded(const Launcher& launcher, const View& image, const Point& origin, const Point& shape,
            const Border& border, Scratch& scratch);

}  // namespace halation::detail::stencil
