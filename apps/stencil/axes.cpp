#include "apps/stencil/axes.h"

#include <algorithm>
#include <numeric>

namespace halation::apps {
namespace {

std::vector<int> in_order(int rank) {
  std::vector<int> order(rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

FilteredAxes of_plain_array(const Array& file, Layout layout, bool is_volume, bool is_pointwise) {
  const Shape extents = file.extents();
  FilteredAxes axes{in_order(file.rank), !is_channels_first(layout), nullptr};
  if (file.rank < 3) return axes;
  if (layout == Layout::unstated) {
    const bool fills_volume = is_volume && file.rank == 3;
    if (!fills_volume && !is_pointwise && io::may_be_pages(extents)) {
      const char* batch = file.rank > 3 ? "n" : "";
      fail("its shape is ", io::shape_text(extents),
           ", whose last axis may be channels or columns; add --layout ", batch, "hwc or --layout ",
           batch, "chw");
    }
    if (!fills_volume || extents[2] <= 4) return axes;
    axes.has_channels_last = false;
  }
  const std::string last = axes.has_channels_last ? "YXS" : "YX";
  axes.picture =
      io::shared(io::plain_picture(std::string(file.rank - last.size(), 'Q') + last, extents));
  return axes;
}

// Z, or else the one axis that has no name.
int depth_axis(const io::Picture& picture, Layout layout) {
  if (picture.axis('Z') >= 0) return picture.axis('Z');
  const size_t first = picture.axes.find_first_of("IQ"), last = picture.axes.find_last_of("IQ");
  if (first != std::string::npos && (first == last || layout == Layout::nchw))
    return static_cast<int>(last);
  fail("a volume needs an axis of depth, and its axes are ", picture.axes,
       first != std::string::npos ? "; --layout nchw takes the last three" : "");
}

}  // namespace

FilteredAxes filtered_axes(const Array& file, Layout layout, bool is_volume, bool is_pointwise) {
  check_layout(layout, file);
  if (!file.picture) return of_plain_array(file, layout, is_volume, is_pointwise);
  const io::Picture& picture = *file.picture;
  // Weights of three axes may mix the colours of an ordinary picture, but alpha is none.
  if (is_volume && picture.axes == "YXS" && !picture.states_axes && !file.has_alpha())
    return {in_order(3), false, file.picture};

  std::vector<int> last{picture.axis('Y'), picture.axis('X')};
  if (is_volume) last.insert(last.begin(), depth_axis(picture, layout));
  if (picture.axis('S') >= 0) last.push_back(picture.axis('S'));
  std::vector<int> order = in_order(file.rank);
  std::erase_if(order, [&](int axis) { return std::ranges::count(last, axis) > 0; });
  order.insert(order.end(), last.begin(), last.end());
  return {order, picture.axis('S') >= 0, file.picture};
}

}  // namespace halation::apps
