// What a count reads, once its arguments are checked.
#pragma once

#include <optional>

#include "runtime/core/view.h"

namespace halation::detail::count {

// Views on the kernels' device. All but `area` have one shape, and an element is an event.
struct Source {
  View value{};
  std::optional<View> attribute;  // 0 where absent
  std::optional<View> x, y;
  // The threshold is area[y, x], or `thresholds` at the value's own index, or else `level`.
  std::optional<View> area, thresholds;
  double level = 0;
  int32_t accepted = 0;      // see contract/count.h
  std::optional<View> mask;  // an output, which is walked with the rest

  [[nodiscard]] int64_t events() const { return element_count(value); }
};

// The same events along as few axes as may be, and at least one. Without `in_order`, they may be
// put in the order of their memory. A test that nothing can pass becomes a plain one.
Source simplified(Source source, bool in_order);

// The level as the bits of a type, with the outcomes that select the same values of that type.
struct TypedLevel {
  uint64_t bits;
  int32_t accepted;
};

TypedLevel level_as(int type, const Source& source);

}  // namespace halation::detail::count
