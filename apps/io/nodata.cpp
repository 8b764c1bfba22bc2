#include "apps/io/nodata.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <limits>

namespace halation::io {
namespace {

// Nothing where the type has no such value.
template <class T>
std::optional<T> as_sample(double value) {
  if constexpr (std::is_integral_v<T>) {
    const auto exact = static_cast<long double>(value);
    if (value != std::floor(value) || exact < std::numeric_limits<T>::min() ||
        exact > std::numeric_limits<T>::max())
      return std::nullopt;
  }
  return static_cast<T>(value);
}

template <class Test>
std::optional<Array> samples_where(const Array& array, const Test& test) {
  const Array dense = array.as(array.element_type());
  return with_type(dense.element_type(), [&]<class T>(T) -> std::optional<Array> {
    if (std::ranges::none_of(dense.elements<T>(), test)) return std::nullopt;
    Array holes(HALATION_U8, dense.extents());
    std::ranges::transform(dense.elements<T>(), holes.elements<uint8_t>().begin(), test);
    if (!array.has_alpha()) return holes;
    fill(holes.slice(array.picture->axis('S'), array.picture->colours, 1), 0);
    return std::ranges::count(holes.elements<uint8_t>(), 1) > 0 ? std::optional(holes)
                                                                : std::nullopt;
  });
}

bool is_taken(const Array& array, double value) {
  return samples_where(array, [&](auto sample) { return static_cast<double>(sample) == value; })
      .has_value();
}

template <class T>
T next_to(T value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(value > 0 ? value - 1 : value + 1);
  } else if constexpr (std::is_floating_point_v<T>) {
    // A device may flush what is nearer to 0.
    return value == 0 ? std::numeric_limits<T>::min() : std::nextafter(value, T{0});
  } else {
    return static_cast<T>(value == 0 ? 0x1p-14F : static_cast<float>(value) * (1 - 0x1p-10F));
  }
}

}  // namespace

std::optional<Array> holes_of(const Array& array) {
  if (!array.picture || !array.picture->nodata) return std::nullopt;
  const double nodata = *array.picture->nodata;
  // Programs write f32's lowest value with too few digits, and GDAL forgives them.
  const bool is_an_end = std::abs((std::abs(nodata) / FLT_MAX) - 1) < 1e-6;
  return samples_where(array, [&]<class T>(T sample) {
    const auto number = static_cast<double>(sample);
    if (std::isnan(number)) return true;
    return is_an_end ? std::abs((number / nodata) - 1) < 1e-6 : sample == as_sample<T>(nodata);
  });
}

std::optional<Array> nan_holes_of(const Array& array) {
  if (!array.picture || !array.picture->nodata || !array.is_float()) return std::nullopt;
  return samples_where(array, [](auto sample) { return std::isnan(static_cast<double>(sample)); });
}

void put_nan_in(const Array& array, const Array& holes) {
  with_type(array.element_type(), [&]<class T>(T) {
    if constexpr (!std::is_integral_v<T>) {
      std::ranges::transform(
          array.elements<T>(), holes.elements<uint8_t>(), array.elements<T>().begin(),
          [](T sample, uint8_t is_hole) { return is_hole != 0 ? static_cast<T>(NAN) : sample; });
    }
  });
}

Array with_nan_in(const Array& array, const Array& holes) {
  Array floats = array.copied_as(array.is_float() ? array.element_type() : HALATION_F64);
  put_nan_in(floats, holes);
  return floats;
}

Array with_nodata_as_nan(const Array& array) {
  const std::optional<Array> holes = holes_of(array);
  return holes ? with_nan_in(array, *holes) : array;
}

Array with_nodata_restored(const Array& result, const std::optional<Array>& holes, double nodata,
                           bool is_named) {
  Array dense = holes ? result.copied_as(result.element_type()) : result.as(result.element_type());
  Picture picture = *result.picture;
  picture.nodata.reset();
  with_type(dense.element_type(), [&]<class T>(T) {
    const std::optional<T> value = as_sample<T>(nodata);
    if (!value && holes) {
      fail("it has nodata of ", nodata, ", which ", halation_type_name(dense.type),
           " cannot hold; add --normalize, or choose another --type");
    }
    if (!value || (!holes && is_taken(dense, static_cast<double>(*value)))) return;
    picture.nodata = static_cast<double>(*value);
    if (!holes) return;
    const std::span<T> samples = dense.elements<T>();
    std::ranges::transform(
        samples, holes->elements<uint8_t>(), samples.begin(), [&](T sample, uint8_t is_hole) {
          return is_hole != 0 ? *value : is_named && sample == *value ? next_to(sample) : sample;
        });
    if (result.has_alpha()) copy(result.alpha(), dense.alpha());
  });
  dense.picture = shared(picture);
  return dense;
}

}  // namespace halation::io
