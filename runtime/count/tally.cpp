#include "runtime/count/tally.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>
#include <utility>

#include "kernels/count_table.h"
#include "runtime/core/blocks.h"
#include "runtime/core/copy.h"
#include "runtime/core/kernel_contract.h"

namespace halation::detail {
namespace {

// Events a launch: where columns pass through scratch, few enough to stay in a cache, and otherwise
// few enough to bound the CPU kernel's own bins for each group.
constexpr int64_t cpu_staged_events = 1 << 18;
constexpr int64_t cuda_staged_events = 1 << 21;
constexpr int64_t direct_events = 1 << 26;

// Hands a kernel its columns in pieces, each dense and of the type that the kernel takes.
class ColumnReader {
 public:
  struct Column {
    View view;
    int type;
  };
  using Piece = std::vector<Buffer>;

  ColumnReader(Call& call, const std::vector<Column>& columns, bool small_pieces = false)
      : launcher_(call.launcher()) {
    for (const Column& column : columns) views_.push_back(column.view);
    axes_ = merged(axes_of(views_));
    const int64_t staged_size = std::min(
        element_count(views_[0]), launcher_.on_cuda() ? cuda_staged_events : cpu_staged_events);
    for (size_t index = 0; index < columns.size(); ++index) {
      const bool dense = axes_.empty() || (axes_.size() == 1 && axes_[0].strides[index] == 1);
      if (dense && columns[index].type == views_[index].type) {
        staging_.emplace_back();
      } else {
        staging_.emplace_back(call.scratch(columns[index].type, {staged_size}));
        small_pieces = true;
      }
    }
    piece_size_ = small_pieces ? staged_size : direct_events;
  }

  [[nodiscard]] int64_t piece_size() const { return piece_size_; }

  void for_each(const std::function<void(const Launcher&, const Piece&)>& visit) const {
    if (launcher_.measuring) return;
    for_each_block(axes_, 3, piece_size_, [&](const Block& block) {
      Piece piece;
      for (int index = 0; index < std::ssize(views_); ++index) {
        View part = view_of(block, index, views_[index]);
        if (const std::optional<View>& staging = staging_[index]) {
          const View dense = dense_view(staging->data, staging->type,
                                        {part.shape[0], part.shape[1], part.shape[2]});
          copy(launcher_, part, dense);
          part = dense;
        }
        piece.push_back({part.data, part.type, {{block.size()}}});
      }
      visit(launcher_.for_work(block.size() * std::ssize(piece)), piece);
    });
  }

 private:
  Launcher launcher_;
  std::vector<View> views_;
  std::vector<std::optional<View>> staging_;
  std::vector<Axis> axes_;
  int64_t piece_size_ = 0;
};

// What the bins and mask kernels share: their columns, and their first arguments.
class Selection {
 public:
  Selection(Call& call, const CountSource& source, int integer, int real) : source_(source) {
    const auto repeated = [&](const void* value, int type) {
      return broadcast_like(source.value, call.constants(dense_view(value, type, {})));
    };
    columns_.push_back({source.value, real});
    if (source.lookup) {
      columns_.push_back({source.lookup->x, integer});
      columns_.push_back({source.lookup->y, integer});
      View area = source.lookup->area;
      if (area.type != real || area.strides[1] != 1) {
        area = call.scratch(real, {area.shape[0], area.shape[1]});
        copy(call.launcher(), source.lookup->area, area);
      }
      area_ = Buffer(area.data, real, {{area.shape[1]}, {area.shape[0], area.strides[0]}});
    } else {
      columns_.push_back(
          {source.thresholds ? *source.thresholds : repeated(&source.level, HALATION_F64), real});
    }
    static constexpr int64_t zero = 0;
    columns_.push_back(
        {source.attribute ? *source.attribute : repeated(&zero, HALATION_I64), integer});
  }

  // The attribute is the last.
  [[nodiscard]] const std::vector<ColumnReader::Column>& columns() const { return columns_; }

  [[nodiscard]] std::vector<Argument> arguments(const ColumnReader::Piece& piece) const {
    std::vector<Argument> list{source_.accepted};
    list.insert(list.end(), piece.begin(), piece.end() - 1);
    if (area_) list.emplace_back(*area_);
    return list;
  }

 private:
  const CountSource& source_;
  std::vector<ColumnReader::Column> columns_;
  std::optional<Buffer> area_;
};

bool selects_nothing(const CountSource& source) {
  if (element_count(source.value) == 0) return true;
  if (source.lookup) return element_count(source.lookup->area) == 0;
  return !source.thresholds && std::isnan(source.level);
}

bool is_plain_image(const CountSource& source) {
  return !source.attribute && !source.lookup && !source.thresholds &&
         fits_in(source.value.type, HALATION_F32);
}

bool fits_32_bits(const CountSource& source, int64_t first, int64_t count) {
  if (!source.lookup || !source.attribute) return false;
  const auto& [x, y, area] = *source.lookup;
  return fits_in(x.type, HALATION_I32) && fits_in(y.type, HALATION_I32) &&
         fits_in(source.attribute->type, HALATION_I32) && fits_in(area.type, HALATION_F32) &&
         fits_in(source.value.type, HALATION_F32) && std::in_range<int32_t>(first) &&
         std::in_range<int32_t>(first + count);
}

// A level that the pixels' type cannot hold gives way to the nearest that it can. No pixel lies
// between the two, so one that equals the stand-in counts as being on its side of the level.
std::pair<uint64_t, int32_t> threshold_as(int type, double level, int32_t accepted) {
  const uint64_t bits = stored_bits(level, type);
  const double stand_in = stored_value(bits, type);
  if (stand_in == level) return {bits, accepted};
  const int side = stand_in < level ? contract::accept_less : contract::accept_greater;
  const int32_t unequal = accepted & ~contract::accept_equal;
  return {bits, (accepted & side) != 0 ? unequal | contract::accept_equal : unequal};
}

void count_pixels(Call& call, const CountSource& source, void* total) {
  const bool is_u8 = source.value.type == HALATION_U8;
  const int type = is_u8 ? HALATION_U8 : HALATION_F32;
  const std::pair threshold = threshold_as(type, source.level, source.accepted);
  ColumnReader(call, {{source.value, type}})
      .for_each([&](const Launcher& launcher, const ColumnReader::Piece& piece) {
        launcher.run(
            is_u8 ? kernels::count_u8_pixels : kernels::count_f32_pixels,
            {threshold.second, threshold.first, piece[0], Buffer(total, HALATION_I64, {{1}})});
      });
}

// Halide marks the selected events, and the host groups them.
std::vector<halation_attribute_count> count_by_hashing(Call& call, const CountSource& source) {
  const Selection selection(call, source, HALATION_I64, HALATION_F64);
  const ColumnReader reader(call, selection.columns(), /*small_pieces=*/true);
  const View mask = call.scratch(HALATION_U8, {reader.piece_size()});
  std::unordered_map<int64_t, int64_t> counts;
  std::vector<uint8_t> selected;
  std::vector<int64_t> attributes;
  reader.for_each([&](const Launcher& launcher, const ColumnReader::Piece& piece) {
    const int64_t size = piece[0].dimensions[0].extent;
    const Buffer output(mask.data, HALATION_U8, {{size}});
    std::vector<Argument> arguments = selection.arguments(piece);
    arguments.emplace_back(output);
    launcher.run(source.lookup ? kernels::count_f64_events_mask : kernels::count_f64_pairs_mask,
                 arguments);

    selected.resize(size);
    attributes.resize(size);
    call.fetch(slice(mask, 0, 0, size), selected.data());
    call.fetch(dense_view(piece.back().data, HALATION_I64, {size}), attributes.data());
    for (int64_t event = 0; event < size; ++event) {
      if (selected[event] != 0) ++counts[attributes[event]];
    }
  });

  std::vector<halation_attribute_count> list;
  list.reserve(counts.size());
  for (const auto& [attribute, count] : counts) list.push_back({attribute, count});
  return list;
}

}  // namespace

View count_in_bins(Call& call, const CountSource& source, int64_t first, int64_t count) {
  const View totals = call.scratch(HALATION_I64, {count + 1});
  call.zero(totals);
  if (selects_nothing(source)) return totals;
  if (is_plain_image(source)) {
    count_pixels(call, source, element_at(totals, first <= 0 && first > -count ? -first : count));
    return totals;
  }

  const bool narrow = fits_32_bits(source, first, count);
  const Selection selection(call, source, narrow ? HALATION_I32 : HALATION_I64,
                            narrow ? HALATION_F32 : HALATION_F64);
  const Kernel& wide =
      source.lookup ? kernels::count_f64_events_bins : kernels::count_f64_pairs_bins;
  const auto bin_count = static_cast<int32_t>(count);
  const Buffer output(totals.data, HALATION_I64, {{count + 1}});
  ColumnReader(call, selection.columns())
      .for_each([&](const Launcher& launcher, const ColumnReader::Piece& piece) {
        std::vector<Argument> arguments = selection.arguments(piece);
        arguments.insert(arguments.end(), {piece.back(), first, bin_count, output});
        launcher.run(narrow ? kernels::count_f32_events_bins : wide, arguments);
      });
  return totals;
}

std::vector<halation_attribute_count> count_any_attributes(Call& call, const CountSource& source) {
  // Attributes are most often small numbers, so those are tried first.
  const int64_t bins = source.attribute ? HALATION_MAX_BINS : 1;
  std::vector<int64_t> totals(bins + 1);
  call.fetch(count_in_bins(call, source, 0, bins), totals.data());
  const bool may_scatter = source.attribute && !selects_nothing(source);
  if (may_scatter && (totals.back() > 0 || call.launcher().measuring)) {
    return count_by_hashing(call, source);
  }
  std::vector<halation_attribute_count> list;
  for (int64_t attribute = 0; attribute < bins; ++attribute) {
    if (totals[attribute] > 0) list.push_back({attribute, totals[attribute]});
  }
  return list;
}

}  // namespace halation::detail
