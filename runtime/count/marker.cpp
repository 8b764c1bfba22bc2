#include "runtime/count/marker.h"

#include "contract/count.h"
#include "kernels/count_table.h"
#include "runtime/core/copy.h"

namespace halation::detail::count {
namespace {

using contract::count::mask_padding;

// The narrowest that has a kernel, and holds the values and their thresholds.
int compared_type(const Source& source) {
  for (const int type : {HALATION_U8, HALATION_I8, HALATION_U16, HALATION_I16, HALATION_F32}) {
    if (kernels::MarkValues::find({.type = type}) && fits_in(source.value.type, type) &&
        (!source.thresholds || fits_in(source.thresholds->type, type))) {
      return type;
    }
  }
  return HALATION_F64;
}

}  // namespace

void Marker::ValueTest::mark(const Chunk& chunk, const Buffer& mask) const {
  const Buffer own = values.read(chunk);
  chunk.launcher.run(kernels::MarkValues::find({.type = own.type}),
                     {.values = own,
                      .thresholds = thresholds ? thresholds->read(chunk) : own,
                      .level_bits = level.bits,
                      .has_map = thresholds.has_value(),
                      .accepted = level.accepted,
                      .mask = mask});
}

Marker::Marker(const Pass& pass) : pass_(&pass), masks_(pass.scratch(HALATION_U8, pass.room())) {
  const Source& source = pass.source();
  if (source.x && source.y && source.area) {
    event_test_.emplace(pass, *source.x, *source.y, *source.area);
    return;
  }
  const int type = compared_type(source);
  const Column values(pass, source.value, type, Column::Strides::dense);
  if (source.thresholds) {
    const Column thresholds(pass, *source.thresholds, type, Column::Strides::dense);
    value_test_ = {values, thresholds, {0, source.accepted}};
  } else {
    value_test_ = {values, std::nullopt, level_as(type, source)};
  }
}

Buffer Marker::mark(const Chunk& chunk) const {
  const std::optional<View>& wanted = pass_->source().mask;
  const int64_t padding = round_up(chunk.size, mask_padding) - chunk.size;
  Buffer mask = own_row(masks_, chunk, chunk.size);
  const bool in_place = wanted && padding == 0 && flat_stride(*wanted) == 1 &&
                        is_aligned(element_at(*wanted, chunk.first), sizeof(uint64_t));
  if (in_place) mask.data = element_at(*wanted, chunk.first);

  if (event_test_) event_test_->mark(chunk, mask);
  if (value_test_) value_test_->mark(chunk, mask);

  if (padding > 0) {
    pass_->call().zero(slice(dense_view(mask.data, HALATION_U8, {0}), 0, chunk.size, padding));
  }
  if (wanted && !in_place) {
    const View part = chunk.of(*wanted);
    copy(chunk.launcher, packed_like(part, mask.data, HALATION_U8), part);
  }
  mask.dimensions[0].extent += padding;
  return mask;
}

}  // namespace halation::detail::count
