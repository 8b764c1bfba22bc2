// The named filters of stencil.hpp, and their windows.
#pragma once

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <memory>
#include <optional>

#include "halation/core.hpp"
#include "halation/stencil.h"

namespace halation {

namespace detail {

template <class From, class To>
int32_t copy_for_axes(const std::vector<From>& values, To* target) {
  if (values.size() > 3) {
    throw Error(HALATION_INVALID_ARGUMENT,
                "an image has up to 3 axes, not " + std::to_string(values.size()));
  }
  std::copy(values.begin(), values.end(), target);
  return static_cast<int32_t>(values.size());
}

}  // namespace detail

// A window of any shape: the nonzero elements of an array on the host.
class Footprint {
 public:
  // It borrows the memory.
  explicit Footprint(const View& mask) : view_(mask) {}

  // The offsets within the radius. With three axes it is a ball.
  static Footprint disk(double radius, int axes = 2) {
    if (!(radius >= 0 && axes >= 1 && axes <= 3)) {
      throw Error(HALATION_INVALID_ARGUMENT, "a disk takes a radius from 0 up, and 1 to 3 axes");
    }
    if (std::pow((2 * std::floor(radius)) + 1, axes) >= 0x1p31) {
      throw Error(HALATION_OUT_OF_MEMORY, "the disk is too large: it passes 2^31 elements");
    }
    const auto reach = static_cast<int64_t>(radius);
    const Shape shape(static_cast<size_t>(axes), (2 * reach) + 1);
    auto mask = std::make_shared<std::vector<uint8_t>>();
    const auto along = [&](int axis) { return axis < axes ? reach : 0; };
    for (int64_t z = -along(2); z <= along(2); ++z) {
      for (int64_t y = -along(1); y <= along(1); ++y) {
        for (int64_t x = -reach; x <= reach; ++x) {
          mask->push_back(static_cast<double>((z * z) + (y * y) + (x * x)) <= radius * radius);
        }
      }
    }
    Footprint footprint(View(mask->data(), shape));
    footprint.memory_ = mask;
    return footprint;
  }

  // The centre, and its two neighbours along each axis.
  static Footprint cross(int axes = 2) { return disk(1, axes); }

  [[nodiscard]] const View& view() const { return view_; }

 private:
  View view_;
  std::shared_ptr<const void> memory_;
};

// One size for all axes, a size for each, or a footprint.
struct Neighbourhood {
  Neighbourhood(int size) : sizes{size} {}
  Neighbourhood(std::initializer_list<int64_t> each_axis) : sizes(each_axis) {}
  Neighbourhood(Shape each_axis) : sizes(std::move(each_axis)) {}
  Neighbourhood(const Footprint& shape) : footprint(shape) {}

  Shape sizes;
  std::optional<Footprint> footprint;
};

// halation_filter_spec describes the members.
struct Filter {
  halation_filter_kind kind;
  double parameter;  // for all axes, unless either of the next two is given
  std::vector<double> each_axis = {};
  std::optional<Footprint> footprint = {};
  std::vector<int64_t> order = {};
  double truncate = 4, percentile = 50;
  int64_t rank = 0;

  // It points into this.
  [[nodiscard]] halation_filter_spec spec() const {
    halation_filter_spec all = halation_filter_spec_defaults();
    all.kind = kind;
    all.parameter_count = footprint ? 0 : 1;
    all.parameters[0] = parameter;
    if (!each_axis.empty()) all.parameter_count = detail::copy_for_axes(each_axis, all.parameters);
    detail::copy_for_axes(order, all.order);
    all.truncate = truncate;
    all.percentile = percentile;
    all.rank = rank;
    all.footprint = footprint ? &footprint->view() : nullptr;
    return all;
  }
};

inline Filter filter_over(halation_filter_kind kind, const Neighbourhood& window) {
  if (window.sizes.size() == 1) return {kind, static_cast<double>(window.sizes[0])};
  return {kind, 0, {window.sizes.begin(), window.sizes.end()}, window.footprint};
}

inline Filter box(const Neighbourhood& window) {
  return filter_over(HALATION_FILTER_BOX, window);
}

inline Filter binomial(const Neighbourhood& window) {
  return filter_over(HALATION_FILTER_BINOMIAL, window);
}

inline Filter gaussian(double sigma) {
  return {HALATION_FILTER_GAUSSIAN, sigma};
}

// A sigma for each axis, and any order of the derivative along each.
inline Filter gaussian(const std::vector<double>& sigmas, const std::vector<int64_t>& order = {},
                       double truncate = 4) {
  if (sigmas.empty() || (!order.empty() && order.size() != sigmas.size())) {
    throw Error(HALATION_INVALID_ARGUMENT,
                "give a sigma for each axis, and as many orders or none");
  }
  return {HALATION_FILTER_GAUSSIAN, 0, sigmas, {}, order, truncate};
}

inline Filter sobel_x() {
  return {HALATION_FILTER_SOBEL_X, 0};
}

inline Filter sobel_y() {
  return {HALATION_FILTER_SOBEL_Y, 0};
}

inline Filter sobel() {
  return {HALATION_FILTER_SOBEL, 0};
}

inline Filter laplace() {
  return {HALATION_FILTER_LAPLACE, 0};
}

inline Filter sharpen() {
  return {HALATION_FILTER_SHARPEN, 0};
}

inline Filter laplace4() {
  return {HALATION_FILTER_LAPLACE4, 0};
}

inline Filter median(const Neighbourhood& window) {
  return filter_over(HALATION_FILTER_MEDIAN, window);
}

inline Filter erode(const Neighbourhood& window) {
  return filter_over(HALATION_FILTER_ERODE, window);
}

inline Filter dilate(const Neighbourhood& window) {
  return filter_over(HALATION_FILTER_DILATE, window);
}

inline Filter opening(const Neighbourhood& window) {
  return filter_over(HALATION_FILTER_OPEN, window);
}

inline Filter closing(const Neighbourhood& window) {
  return filter_over(HALATION_FILTER_CLOSE, window);
}

inline Filter white_tophat(const Neighbourhood& window) {
  return filter_over(HALATION_FILTER_WHITE_TOPHAT, window);
}

inline Filter black_tophat(const Neighbourhood& window) {
  return filter_over(HALATION_FILTER_BLACK_TOPHAT, window);
}

inline Filter rank_filter(int64_t rank, const Neighbourhood& window) {
  Filter filter = filter_over(HALATION_FILTER_RANK, window);
  filter.rank = rank;
  return filter;
}

inline Filter percentile_filter(double percentile, const Neighbourhood& window) {
  Filter filter = filter_over(HALATION_FILTER_PERCENTILE, window);
  filter.percentile = percentile;
  return filter;
}

}  // namespace halation
