// Counts checked events or pixels, into stated bins or by any attribute.
#pragma once

#include <optional>
#include <vector>

#include "halation/count.h"
#include "runtime/core/call.h"

namespace halation::detail {

// Views on the kernels' device. All but `area` have one shape.
struct CountSource {
  View value{};
  std::optional<View> attribute;  // 0 where absent
  // The threshold is area[y, x], or `thresholds` at the value's own index, or else `level`.
  struct Lookup {
    View x, y, area;
  };
  std::optional<Lookup> lookup;
  std::optional<View> thresholds;
  double level = 0;
  int32_t accepted = 0;  // see kernel_contract.h
};

// Scratch of count + 1 i64: attributes first, first + 1 and so on, and then all the others.
View count_in_bins(Call& call, const CountSource& source, int64_t first, int64_t count);

// In no order, and without zero counts. Waits for the device.
std::vector<halation_attribute_count> count_any_attributes(Call& call, const CountSource& source);

}  // namespace halation::detail
