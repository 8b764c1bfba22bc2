#include "runtime/count/source.h"

#include <algorithm>
#include <cmath>

#include "contract/count.h"
#include "contract/rounding.h"
#include "runtime/core/blocks.h"

namespace halation::detail::count {
namespace {

void join_axes(const std::vector<View*>& views, bool in_order) {
  std::vector<View> operands;
  operands.reserve(views.size());
  for (const View* view : views) operands.push_back(*view);
  std::vector<Axis> axes = axes_of(operands);
  std::ranges::reverse(axes);
  axes = in_order ? joined(axes) : merged(axes);
  if (axes.empty()) axes.emplace_back();
  std::ranges::reverse(axes);

  for (size_t operand = 0; View* view : views) {
    view->rank = static_cast<int32_t>(axes.size());
    for (int axis = 0; axis < view->rank; ++axis) {
      view->shape[axis] = axes[axis].extent;
      view->strides[axis] = axes[axis].strides[operand];
    }
    ++operand;
  }
}

}  // namespace

Source simplified(Source source, bool in_order) {
  if (source.area ? element_count(*source.area) == 0
                  : !source.thresholds && std::isnan(source.level)) {
    source.area.reset();
    source.level = 0;
    source.accepted = 0;
  }
  // Only an image has several axes, and it has no coordinates.
  if (source.value.rank == 1) return source;
  std::vector<View*> views{&source.value};
  for (std::optional<View>* view : {&source.attribute, &source.thresholds, &source.mask}) {
    if (*view) views.push_back(&**view);
  }
  join_axes(views, in_order);
  return source;
}

// A level that the type cannot hold gives way to the nearest that it can. No value lies between the
// two, so one that equals the stand-in counts as being on its side of the level.
TypedLevel level_as(int type, const Source& source) {
  using namespace contract::count;
  const uint64_t bits = contract::stored_bits(source.level, type);
  const double stand_in = contract::stored_value(bits, type);
  if (stand_in == source.level) return {bits, source.accepted};
  const int side = stand_in < source.level ? accept_less : accept_greater;
  const int32_t unequal = source.accepted & ~accept_equal;
  return {bits, (source.accepted & side) != 0 ? unequal | accept_equal : unequal};
}

}  // namespace halation::detail::count
