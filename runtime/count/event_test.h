// Tests events against the cells of an area.
#pragma once

#include "runtime/count/pass.h"

namespace halation::detail::count {

class EventTest {
 public:
  EventTest(const Pass& pass, const View& x, const View& y, const View& area);

  void mark(const Chunk& chunk, const Buffer& mask) const;

  // Whether the chunk goes to a kernel that reads a threshold bitmap; see
  // generators/count/selection.h.
  [[nodiscard]] bool uses_bitmap(const Chunk& chunk) const;
  // Runs such a kernel, with `rest` after the events' own arguments.
  void run_with_bitmap(const Kernel& kernel, const Chunk& chunk,
                       std::initializer_list<Argument> rest) const;

 private:
  void make_bitmap(const Pass& pass);

  Column x_, y_, value_;
  View area_;  // in rows of f32 or f64
  Buffer cells_;
  int64_t row_stride_;
  int32_t accepted_;
  bool is_narrow_;
  Buffer bitmap_{nullptr, HALATION_U32, {{0}}};
  int multiprocessors_ = 1;
};

}  // namespace halation::detail::count
