// Tests events against the cells of an area.
#pragma once

#include "runtime/count/pass.h"

namespace halation::detail {

class EventTest {
 public:
  EventTest(const Sweep& sweep, const View& x, const View& y, const View& area);

  void mark(const Piece& piece, const Buffer& mask) const;

  // Whether the piece goes to a kernel that reads a sketch; see generators/count/selection.h.
  [[nodiscard]] bool is_sketched(const Piece& piece) const;
  // Runs such a kernel, with `rest` after the events' own arguments.
  void run_sketched(const Kernel& kernel, const Piece& piece,
                    std::initializer_list<Argument> rest) const;

 private:
  void make_sketch(const Sweep& sweep);

  Column x_, y_, value_;
  View area_;  // in rows of f32 or f64
  Buffer cells_;
  int64_t row_stride_;
  int32_t accepted_;
  bool is_narrow_;
  Buffer sketch_{nullptr, HALATION_U32, {{0}}};
  int multiprocessors_ = 1;
};

}  // namespace halation::detail
