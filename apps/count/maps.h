// halation-count's --area and --labels, which every input is measured against.
#pragma once

#include "apps/common/batch.h"

namespace halation::apps {

struct Maps {
  std::string area_path, labels_path;
  std::optional<Array> area, labels;
  std::optional<Array> unlabelled;  // 1 where the labels have nodata

  // With the image's shape. A map may have one value for all the channels of a pixel, or all pages.
  [[nodiscard]] Maps fitted_to(const Array& image) const;
  // NaN is never selected, so it stands for the image's nodata and for that of fitted labels.
  [[nodiscard]] Array with_absent_as_nan(const Array& image) const;
};

// Either path may be empty.
Maps read_maps(const std::string& area, const std::string& labels, Batch& batch);

// In types that the kernels take, or refused where a number would change.
Array as_values(const std::string& path, const Array& array);
Array as_integers(const std::string& path, const std::string& what, const Array& array);

}  // namespace halation::apps
