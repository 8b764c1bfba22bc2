// A thread's scratch. Steps take their results from its two ends in turn, so that each can read
// what the last one wrote, and what they need for a moment from the middle.
#pragma once

#include "runtime/stencil/box.h"

namespace halation::detail::stencil {

class Scratch {
 public:
  Scratch(void* memory, size_t bytes);
  // It has no memory, and keeps in `needed` the most that is taken at once.
  explicit Scratch(size_t& needed);

  // These last as long as this object, or until the step after the next.
  void* take(size_t bytes);
  View take(int type, const Point& shape);
  // The same, for the next step.
  View next(int type, const Point& shape);
  // Frees what the step before the last one took.
  void keep_last();
  // What is free, for steps that leave what this has taken alone.
  [[nodiscard]] Scratch rest() const;

 private:
  uintptr_t start_ = 0;
  size_t bytes_ = 0;
  size_t* needed_ = nullptr;
  std::array<size_t, 2> kept_{}, taken_{};  // at each end
  int end_ = 0;
};

}  // namespace halation::detail::stencil
