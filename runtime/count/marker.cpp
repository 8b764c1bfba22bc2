#include "runtime/count/marker.h"

#include "contract/count.h"
#include "kernels/count_table.h"
#include "runtime/core/copy.h"

namespace halation::detail {
namespace {

using contract::count::mask_padding;

// The narrowest that has a kernel, and holds the values and their thresholds.
int compared_type(const CountSource& source) {
  for (const int type : {HALATION_U8, HALATION_U16, HALATION_F32}) {
    if (fits_in(source.value.type, type) &&
        (!source.thresholds || fits_in(source.thresholds->type, type))) {
      return type;
    }
  }
  return HALATION_F64;
}

const Kernel& marking_kernel(int type) {
  switch (type) {
    case HALATION_U8: return kernels::count_mark_u8;
    case HALATION_U16: return kernels::count_mark_u16;
    case HALATION_F32: return kernels::count_mark_f32;
    default: return kernels::count_mark_f64;
  }
}

}  // namespace

void Marker::ValueTest::mark(const Piece& piece, const Buffer& mask) const {
  const Buffer own = values.read(piece);
  piece.launcher.run(marking_kernel(own.type),
                     {own, thresholds ? thresholds->read(piece) : own, level.bits,
                      thresholds.has_value(), level.accepted, mask});
}

Marker::Marker(const Sweep& sweep)
    : sweep_(&sweep), masks_(sweep.scratch(HALATION_U8, sweep.room())) {
  const CountSource& source = sweep.source();
  if (source.x && source.y && source.area) {
    event_test_.emplace(sweep, *source.x, *source.y, *source.area);
    return;
  }
  const int type = compared_type(source);
  const Column values(sweep, source.value, type, Column::Strides::dense);
  if (source.thresholds) {
    const Column thresholds(sweep, *source.thresholds, type, Column::Strides::dense);
    value_test_ = {values, thresholds, {0, source.accepted}};
  } else {
    value_test_ = {values, std::nullopt, level_as(type, source)};
  }
}

Buffer Marker::mark(const Piece& piece) const {
  const std::optional<View>& wanted = sweep_->source().mask;
  const int64_t padding = round_up(piece.size, mask_padding) - piece.size;
  Buffer mask = own_row(masks_, piece, piece.size);
  const bool in_place = wanted && padding == 0 && flat_stride(*wanted) == 1 &&
                        is_aligned(element_at(*wanted, piece.first), sizeof(uint64_t));
  if (in_place) mask.data = element_at(*wanted, piece.first);

  if (event_test_) event_test_->mark(piece, mask);
  if (value_test_) value_test_->mark(piece, mask);

  if (padding > 0) {
    sweep_->call().zero(slice(dense_view(mask.data, HALATION_U8, {0}), 0, piece.size, padding));
  }
  if (wanted && !in_place) {
    const View part = piece.of(*wanted);
    copy(piece.launcher, packed_like(part, mask.data, HALATION_U8), part);
  }
  mask.dimensions[0].extent += padding;
  return mask;
}

}  // namespace halation::detail
