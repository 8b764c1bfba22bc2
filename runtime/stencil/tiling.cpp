#include "runtime/stencil/tiling.h"

#include <utility>

#include "schedules/tuning/stencil.h"

namespace halation::detail::stencil {
namespace {

namespace tuned = tuning::stencil;

// Within the 65,535 blocks that a grid has along y and z.
constexpr int64_t max_rows = 1 << 15;
// Elements from a tile's first row to its last, and the same for planes: 32-bit offsets reach both.
constexpr int64_t max_span = 7 << 27;

int64_t widest_element(const Plan& plan) {
  size_t bytes = 0;
  for (const Stage& stage : plan) {
    bytes = std::max(
        {bytes, halation_type_size(stage.types.input), halation_type_size(stage.types.output)});
  }
  return static_cast<int64_t>(bytes);
}

}  // namespace

Tiling::Tiling(const Box& image, const Box& outputs, const Halo& reach, const TileFilter& filter,
               bool on_cuda, const std::optional<Point>& strides)
    : outputs_(outputs),
      unpadded_(outputs),
      has_depth_(reach.span(z_axis) > 0),
      unit_(filter.last().least()) {
  const Point shape = outputs.shape();
  const int64_t channels = tile_channels(shape[channel_axis], reach);
  const Stage& stage = filter.last().stages().front();
  for (const int axis : space_axes) unit_[axis] = std::max(unit_[axis], stage.patch[axis]);
  // Where a tile passes through scratch anyway, or launches count, padding all of it beats strips.
  const bool pads_whole = !filter.has_one_step() || stage.holds_tile ||
                          (on_cuda && product(shape) <= tuned::cuda::max_padded_elements);
  const auto find_unpadded = [&] {
    if (pads_whole) return;
    unpadded_ = image.shrunk(filter.last().padded_halo(counts_));
  };
  find_unpadded();

  int64_t elements = tuned::cuda::tile_elements;
  int64_t row_elements = tuned::cuda::max_row_elements;
  if (!on_cuda) {
    const int64_t size = widest_element(filter.last().stages());
    const int64_t window_rows = (reach.span(z_axis) + 1) * (reach.span(y_axis) + unit_[y_axis]);
    const auto enough = static_cast<int64_t>(tuned::cpu::min_tile_operations / filter.cost());
    elements = std::max(std::min(std::max(product(shape) / tuned::cpu::tiles, enough),
                                 tuned::cpu::tile_bytes / size),
                        stage.patches * product(stage.patch));
    row_elements = std::min(
        {tuned::cpu::max_row_elements, tuned::cpu::window_bytes / size / window_rows, elements});
  } else if (const Box interior = intersection(outputs, unpadded_);
             strides && !interior.empty() && 2 * product(interior.shape()) > product(shape)) {
    elements = tuned::cuda::direct_tile_elements;
  }

  // Each axis takes what the ones before it have left.
  Point size{1, 1, 1, channels};
  const auto choose = [&](int axis, int64_t wanted, int64_t least) {
    const int64_t most = std::max({wanted, least, unit_[axis]});
    size[axis] = std::max(shape[axis], unit_[axis]);
    if (shape[axis] <= most) return;
    const int64_t cuts = ceil_div(shape[axis], most);
    counts_[axis] = std::max<int64_t>(std::min(cuts, shape[axis] / unit_[axis]), 1);
    size[axis] = std::max(ceil_div(shape[axis], counts_[axis]), unit_[axis]);
  };
  choose(channel_axis, channels, 1);
  const bool is_one_row = shape[y_axis] == 1 && reach.span(y_axis) == 0;
  choose(x_axis, (is_one_row ? elements : row_elements) / channels,
         tuned::halos_per_row * reach.span(x_axis));
  // A tile is at least as high and as deep as its halo, as far as offsets and grids reach.
  const auto choose_within_reach = [&](int axis, int64_t wanted) {
    int64_t most = max_rows;
    if (strides && (*strides)[axis] != 0) {
      most = std::min(most, (max_span / (*strides)[axis]) - reach.span(axis));
    }
    choose(axis, std::min(std::max(wanted, reach.span(axis)), most), 1);
  };
  const int64_t planes = has_depth_ ? std::min(tuned::min_planes, shape[z_axis]) : 1;
  choose_within_reach(y_axis, elements / (product(size) * planes));
  choose_within_reach(z_axis, std::max(elements / product(size), planes));
  find_unpadded();
}

int64_t Tiling::edge(int axis, int64_t index) const {
  if (index == 0) return outputs_.begin[axis];
  if (index == counts_[axis]) return outputs_.end[axis];
  const int64_t units = outputs_.extent(axis) / unit_[axis];
  const int64_t longer = std::min(index, units % counts_[axis]);
  return outputs_.begin[axis] + (((units / counts_[axis] * index) + longer) * unit_[axis]);
}

// Tiles that follow each other share the most of what they read.
std::array<int, 4> Tiling::order() const {
  return has_depth_ ? box_axes : std::array{y_axis, x_axis, channel_axis, z_axis};
}

int64_t Tiling::number_of(const Point& place) const {
  int64_t number = 0, stride = 1;
  for (const int axis : order())
    number += place[axis] * std::exchange(stride, stride * counts_[axis]);
  return number;
}

std::array<Box, 7> Tiling::parts(int64_t tile) const {
  Box whole;
  for (const int axis : order()) {
    whole.begin[axis] = edge(axis, tile % counts_[axis]);
    whole.end[axis] = edge(axis, (tile % counts_[axis]) + 1);
    tile /= counts_[axis];
  }
  if (intersection(whole, unpadded_) == whole) return {whole};
  Box interior = whole;
  for (const int axis : space_axes) {
    const auto strip = [&](int64_t padded) {
      return round_up(std::max<int64_t>(padded, 0), unit_[axis]);
    };
    interior.begin[axis] += strip(unpadded_.begin[axis] - whole.begin[axis]);
    interior.end[axis] -= strip(whole.end[axis] - unpadded_.end[axis]);
    if (interior.extent(axis) < unit_[axis]) return {whole};
  }
  // A small interior does not pay for the border strips' launches.
  if (2 * product(interior.shape()) < product(whole.shape())) return {whole};
  return split_around(whole, interior);
}

Box Tiling::largest() const {
  Box box;
  for (const int axis : box_axes) {
    const int64_t last = counts_[axis];
    box.end[axis] =
        std::max(edge(axis, 1) - edge(axis, 0), edge(axis, last) - edge(axis, last - 1));
  }
  return box;
}

}  // namespace halation::detail::stencil
