#include "runtime/stencil/tiling.h"

#include "schedules/tuning/stencil.h"

namespace halation::detail::stencil {
namespace {

namespace tuned = tuning::stencil;

// Within the 65,535 blocks that a grid has along y and z.
constexpr int64_t max_rows = 1 << 15;
// Elements from a tile's first row to its last, and the same for planes: 32-bit offsets reach both.
constexpr int64_t max_span = 7 << 27;

}  // namespace

int64_t tile_channels(int64_t channels, const Halo& halo) {
  const int64_t pixels = product(Box{{}, {1, tuned::cuda::min_rows, 1, 1}}.grown(halo).shape());
  return std::min(channels,
                  std::clamp<int64_t>(tuned::max_window_elements / pixels, 1, tuned::max_channels));
}

Tiling::Tiling(const Box& image, const Box& outputs, const Halo& halo, const Plan& plan,
               bool on_cuda, const std::optional<Point>& strides)
    : outputs_(outputs),
      unpadded_(image.shrunk(halo)),
      has_depth_(halo.span(z_axis) > 0),
      min_rows_(on_cuda ? tuned::cuda::min_rows : tuned::cpu::rows),
      min_columns_(on_cuda ? contract::warp : plan.min_columns),
      wraps_row_(outputs.extent(y_axis) == 1 && halo.span(y_axis) == 0) {
  const Point shape = outputs.shape();
  const int64_t channels = tile_channels(shape[channel_axis], halo);
  unit_[y_axis] = wraps_row_ ? 1 : min_rows_;
  unit_[x_axis] = ceil_div(min_columns_, channels) * (wraps_row_ ? min_rows_ : 1);

  int64_t elements = tuned::cuda::tile_elements;
  int64_t row_elements = tuned::cuda::max_row_elements;
  if (!on_cuda) {
    const int64_t size = plan.element_bytes();
    const int64_t window_rows = (halo.span(z_axis) + 1) * (halo.span(y_axis) + min_rows_);
    elements = std::min(
        std::max(product(shape) / tuned::cpu::tiles, tuned::cpu::min_tile_operations / plan.cost),
        tuned::cpu::tile_bytes / size);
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
  choose(x_axis, (wraps_row_ ? elements : row_elements) / channels,
         tuned::halos_per_row * halo.span(x_axis));
  const int64_t planes = has_depth_ ? std::min(tuned::min_planes, shape[z_axis]) : 1;
  const auto within_reach = [&](int axis) {
    if (!strides || (*strides)[axis] == 0) return max_rows;
    return std::min(max_rows, (max_span / (*strides)[axis]) - halo.span(axis));
  };
  choose(y_axis, std::min(elements / (product(size) * planes), within_reach(y_axis)), 1);
  choose(z_axis, std::min(std::max(elements / product(size), planes), within_reach(z_axis)), 1);
}

int64_t Tiling::edge(int axis, int64_t index) const {
  if (index == 0) return outputs_.begin[axis];
  if (index == counts_[axis]) return outputs_.end[axis];
  const int64_t units = outputs_.extent(axis) / unit_[axis];
  const int64_t longer = std::min(index, units % counts_[axis]);
  return outputs_.begin[axis] + (((units / counts_[axis] * index) + longer) * unit_[axis]);
}

std::array<Box, 7> Tiling::parts(int64_t tile) const {
  // Tiles that follow each other share the most of what they read.
  const std::array order = has_depth_ ? box_axes : std::array{y_axis, x_axis, channel_axis, z_axis};
  Box whole;
  for (const int axis : order) {
    whole.begin[axis] = edge(axis, tile % counts_[axis]);
    whole.end[axis] = edge(axis, (tile % counts_[axis]) + 1);
    tile /= counts_[axis];
  }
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

Box Tiling::enlarged(Box part) const {
  const int64_t columns = ceil_div(min_columns_, part.extent(channel_axis));
  part.end[x_axis] =
      std::max(part.end[x_axis], part.begin[x_axis] + (columns * (wraps_row_ ? min_rows_ : 1)));
  part.end[y_axis] = std::max(part.end[y_axis], part.begin[y_axis] + unit_[y_axis]);
  return part;
}

Box Tiling::largest() const {
  Box box;
  for (const int axis : box_axes) {
    const int64_t last = counts_[axis];
    box.end[axis] =
        std::max(edge(axis, 1) - edge(axis, 0), edge(axis, last) - edge(axis, last - 1));
  }
  // The tiles with the fewest channels are enlarged the most.
  Box narrow = box;
  narrow.end[channel_axis] = outputs_.extent(channel_axis) / counts_[channel_axis];
  narrow = enlarged(narrow);
  narrow.end[channel_axis] = box.end[channel_axis];
  return narrow;
}

}  // namespace halation::detail::stencil
