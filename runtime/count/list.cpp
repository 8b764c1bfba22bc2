// A guess is checked by the count of the events that it left out. A wrong one costs a pass.
#include "runtime/count/list.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/core/copy.h"
#include "runtime/count/bins.h"
#include "runtime/count/dictionary.h"
#include "runtime/count/grouping.h"
#include "schedules/tuning/count.h"

namespace halation::detail::count {
namespace {

namespace tuned = tuning::count;

using tuned::max_guessed_bins;

// At most `most` attributes, evenly spaced along each axis.
std::vector<int64_t> sample(Call& call, View attribute, int64_t most) {
  std::vector<int> axes(attribute.rank);
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::sort(axes, {}, [&](int axis) { return attribute.shape[axis]; });
  for (double left = attribute.rank; const int axis : axes) {
    const auto share = static_cast<int64_t>(std::pow(most, 1 / left--));
    int64_t stride = ceil_div(attribute.shape[axis], std::max<int64_t>(1, share));
    // Attributes often repeat with a round period, which a stride with a small factor would follow.
    while (std::gcd(stride, 2 * 3 * 5 * 7) > 1) ++stride;
    attribute.shape[axis] = ceil_div(attribute.shape[axis], stride);
    attribute.strides[axis] *= stride;
    most /= attribute.shape[axis];
  }
  std::vector<int64_t> keys(call.launcher().dry_run ? 1 : element_count(attribute));
  call.with_reusable_scratch([&] {
    const View packed = call.scratch_like(attribute, key_type(attribute));
    copy(call.launcher(), attribute, packed);
    call.fetch(packed, keys.data());
  });
  return keys;
}

// Bins around the sampled attributes, if those are close together.
std::optional<BinRange> guess_range(const Call& call, const Source& source,
                                    std::span<const int64_t> glimpse) {
  if (!source.attribute) return stated_range(source, 0, 1);
  if (halation_type_size(source.attribute->type) == 1) return stated_range(source, -128, 384);
  const auto [lowest, highest] = std::ranges::minmax(glimpse);
  if (call.launcher().dry_run) return stated_range(source, 0, max_guessed_bins);

  constexpr int64_t furthest = int64_t{1} << 62;  // so that nothing here overflows
  if (lowest <= -furthest || highest >= furthest || highest - lowest >= max_guessed_bins) return {};
  const int64_t spread = highest - lowest + 1;
  const int64_t bins = std::clamp<int64_t>(2 * spread, tuned::min_guessed_bins, max_guessed_bins);
  const int64_t first = lowest - ((bins - spread) / 2);
  // Attributes that were not seen below 0 seldom go there.
  return stated_range(source, lowest >= 0 ? std::max<int64_t>(0, first) : first, bins);
}

std::optional<CountList> count_in_range(Call& call, const Source& source,
                                        std::span<const int64_t> glimpse) {
  const std::optional<BinRange> range = guess_range(call, source, glimpse);
  if (!range) return std::nullopt;
  std::vector<int64_t> totals(range->count + 1);
  call.fetch(count_in_bins(call, source, *range), totals.data());
  if (totals.back() > 0) return std::nullopt;
  CountList list;
  for (int64_t offset = 0; offset < range->length; ++offset) {
    const int64_t count = totals[range->skipped + offset];
    if (count > 0) list.push_back({static_cast<int64_t>(range->lowest) + offset, count});
  }
  return list;
}

// Attributes that are few enough for a dictionary repeat many times in even a small sample.
bool has_repeats(std::vector<int64_t> glimpse) {
  std::ranges::sort(glimpse);
  return std::ranges::adjacent_find(glimpse) != glimpse.end();
}

}  // namespace

Counted count_any_attributes(Call& call, const Source& source,
                             const std::optional<ListColumns>& columns) {
  if (source.events() == 0) return {};
  std::optional<CountList> list;
  const bool may_spread = source.attribute && halation_type_size(source.attribute->type) > 1;
  std::vector<int64_t> glimpse;
  if (may_spread) glimpse = sample(call, *source.attribute, tuned::range_samples);
  call.with_reusable_scratch([&] { list = count_in_range(call, source, glimpse); });
  if (may_spread) {
    const View& attribute = *source.attribute;
    // A dry run takes the scratch of every way that the real one might.
    const bool is_dry = call.launcher().dry_run;
    if (call.launcher().on_cuda() && (is_dry || (!list && has_repeats(glimpse)))) {
      call.with_reusable_scratch([&] {
        list = count_sampled(call, source, attribute,
                             sample(call, attribute, tuned::cuda::dictionary_samples));
      });
    }
    if (is_dry || !list) {
      Counted grouped;
      call.with_rare_scratch([&] { grouped = group_attributes(call, source, attribute, columns); });
      return grouped;
    }
  }
  return {std::move(list).value_or(CountList()), std::nullopt};
}

}  // namespace halation::detail::count
