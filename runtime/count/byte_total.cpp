#include "runtime/count/byte_total.h"

#include <algorithm>

#include "contract/count.h"
#include "contract/kernels.h"
#include "kernels/count_table.h"

namespace halation::detail::count {
namespace {

using contract::aligned_bytes;

// What a warp loads at once. One long row is wrapped to this width.
constexpr int64_t warp_bytes = int64_t{contract::warp} * aligned_bytes;

ByteRows columns_of(ByteRows rows, int64_t begin, int64_t end) {
  rows.data = static_cast<const uint8_t*>(rows.data) + begin;
  rows.width = end - begin;
  return rows;
}

}  // namespace

ByteRange selected_bytes(const TypedLevel& level) {
  using namespace contract::count;
  const auto value = static_cast<int32_t>(level.bits);
  const auto accepts = [&](int outcome) { return (level.accepted & outcome) != 0; };
  if (level.accepted == (accept_less | accept_greater)) return {value, value + 1, true};
  const int32_t equal = accepts(accept_equal) ? 1 : 0;
  return {accepts(accept_less) ? 0 : value + 1 - equal,
          accepts(accept_greater) ? 256 : value + equal};
}

void add_bytes(const Launcher& launcher, const ByteRows& rows, const ByteRange& range,
               void* total) {
  if (range.low >= range.high) return;
  const auto add = [&](const ByteRows& part, int type) {
    if (part.width == 0 || part.height == 0) return;
    const auto unit = static_cast<int64_t>(halation_type_size(type));
    launcher.run(
        kernels::Total::find({.type = type}),
        {.input = Buffer(part.data, type, {{part.width / unit}, {part.height, part.stride / unit}}),
         .low = range.low,
         .high = range.high,
         .outside = range.outside,
         .output = Buffer(total, HALATION_I64, {{1}})});
  };
  if (!launcher.on_cuda() || (rows.height > 1 && rows.stride % aligned_bytes != 0)) {
    add(rows, HALATION_U8);
    return;
  }

  const auto misalignment =
      static_cast<int64_t>(-reinterpret_cast<uintptr_t>(rows.data) % aligned_bytes);
  const int64_t begin = std::min(rows.width, misalignment);
  const int64_t unit = rows.height == 1 ? warp_bytes : aligned_bytes;
  const int64_t end = begin + ((rows.width - begin) / unit * unit);
  ByteRows body = columns_of(rows, begin, end);
  if (rows.height == 1) body = {body.data, warp_bytes, body.width / warp_bytes, warp_bytes};
  add(body, HALATION_U32);
  add(columns_of(rows, 0, begin), HALATION_U8);
  add(columns_of(rows, end, rows.width), HALATION_U8);
}

}  // namespace halation::detail::count
