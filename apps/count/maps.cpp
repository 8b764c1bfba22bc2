#include "apps/count/maps.h"

#include <algorithm>

#include "apps/io/nodata.h"

namespace halation::apps {
namespace {

Array fitted(const std::string& path, const Array& map, const Array& image) {
  const std::string letters = image.picture     ? image.picture->axes
                              : image.rank == 3 ? "YXS"
                              : image.rank == 2 ? "YX"
                                                : "";
  const size_t samples = letters.find('S');
  if (map.extents() == image.extents()) return map;
  std::string own = map.picture ? map.picture->axes : map.rank == 3 ? "YXS" : "YX";
  if (samples != std::string::npos) {
    Shape pixels = image.extents();
    pixels.erase(pixels.begin() + static_cast<int>(samples));
    if (map.extents() == pixels) own = std::string(letters).erase(samples, 1);
  }
  View view = image;
  view.data = map.data;
  view.type = map.type;
  int64_t covered = 1;
  bool fits = std::ssize(own) == map.rank && !letters.empty();
  for (int axis = 0; fits && axis < image.rank; ++axis) {
    const size_t source = own.find(letters[axis]);
    const bool is_shared = source == std::string::npos ||
                           (map.shape[source] == 1 && letters[axis] != 'Y' && letters[axis] != 'X');
    fits = is_shared || map.shape[source] == image.shape[axis];
    view.strides[axis] = is_shared ? 0 : map.strides[source];
    if (is_shared) continue;
    covered *= map.shape[source];
    own[source] = ' ';
  }
  if (!fits || covered != map.size()) {
    fail(path, ": its shape is ", io::shape_text(map.extents()), ", and the image's is ",
         io::shape_text(image.extents()));
  }
  return map.seen_as(view);
}

}  // namespace

Array as_values(const std::string& path, const Array& array) {
  return io::about(path, [&] { return without_64_bit_integers(array, HALATION_F64); });
}

Array as_integers(const std::string& path, const std::string& what, const Array& array) {
  if (!array.is_float()) return array;
  const std::optional<Array> whole = array.exactly_as(HALATION_I64);
  const auto may_be_rounded = [](int64_t value) {
    return value >= int64_t{1} << 53 || value <= -(int64_t{1} << 53);
  };
  if (!whole || std::ranges::any_of(whole->elements<int64_t>(), may_be_rounded)) {
    fail(path, ": ", io::printable(what),
         " must be integers, or floats that are whole and under 2^53");
  }
  return *whole;
}

Maps Maps::fitted_to(const Array& image) const {
  Maps maps = *this;
  if (area) maps.area = fitted(area_path, *area, image);
  if (labels) maps.labels = fitted(labels_path, *labels, image);
  if (unlabelled) maps.unlabelled = fitted(labels_path, *unlabelled, image);
  return maps;
}

Array Maps::with_absent_as_nan(const Array& image) const {
  const Array values = io::with_nodata_as_nan(image);
  return unlabelled ? io::with_nan_in(values, unlabelled->copied_as(HALATION_U8)) : values;
}

Maps read_maps(const std::string& area, const std::string& labels, Batch& batch) {
  Maps maps{area, labels, {}, {}, {}};
  if (!area.empty())
    maps.area = io::with_nodata_as_nan(
        as_values(area, batch.read(area, Batch::Operand::map).without_alpha()));
  if (labels.empty()) return maps;
  Array file = batch.read(labels, Batch::Operand::map).without_alpha();
  if (file.picture && file.picture->channels() > 1)
    fail(labels, ": it has colours, and labels must be a grey image or a palette's indices");
  maps.unlabelled = io::holes_of(file);
  if (maps.unlabelled) {
    maps.unlabelled->picture = file.picture;
    file = file.copied_as(file.element_type());
    io::with_type(file.element_type(), [&]<class T>(T) {
      std::ranges::transform(file.elements<T>(), maps.unlabelled->elements<uint8_t>(),
                             file.elements<T>().begin(),
                             [](T label, uint8_t is_hole) { return is_hole != 0 ? T{} : label; });
    });
  }
  maps.labels = as_integers(labels, "labels", file);
  return maps;
}

}  // namespace halation::apps
