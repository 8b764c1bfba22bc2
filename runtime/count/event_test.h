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
  // The events' own arguments of such a kernel.
  template <class Arguments>
  [[nodiscard]] Arguments with_bitmap(const Chunk& chunk) const {
    auto arguments = events<Arguments>(chunk);
    arguments.bitmap = bitmap_;
    arguments.group_size = block_events(chunk);
    return arguments;
  }

 private:
  template <class Arguments>
  [[nodiscard]] Arguments events(const Chunk& chunk) const {
    Arguments arguments{};
    arguments.x = x_.read(chunk);
    arguments.y = y_.read(chunk);
    arguments.value = value_.read(chunk);
    arguments.area = cells_;
    arguments.width = area_.shape[1];
    arguments.height = area_.shape[0];
    arguments.row_stride = row_stride_;
    arguments.accepted = accepted_;
    return arguments;
  }

  void make_bitmap(const Pass& pass);
  [[nodiscard]] int64_t block_events(const Chunk& chunk) const;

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
