// C++ over count.h.
#pragma once

#include <optional>

#include "halation/core.hpp"
#include "halation/count.h"

namespace halation {

using Events = halation_events;
using AttributeCount = halation_attribute_count;

// One number, or an area of them, and how values must compare with it.
class Threshold {
 public:
  Threshold(double level, halation_comparison comparison = HALATION_GT)
      : level_(level), comparison_(comparison) {}
  Threshold(const View& area, halation_comparison comparison = HALATION_GT)
      : area_(area), comparison_(comparison) {}

  // Points into this object.
  [[nodiscard]] halation_count_options options() const {
    halation_count_options result = halation_count_defaults();
    result.area = area_ ? &*area_ : nullptr;
    result.threshold = level_;
    result.comparison = comparison_;
    return result;
  }

 private:
  std::optional<View> area_;
  double level_ = 0;
  halation_comparison comparison_;
};

// The dense case of events: each element is one, and its attribute is its label, or 0.
struct Pixels {
  Pixels(const View& values, const std::optional<View>& attributes = std::nullopt)
      : image(values), labels(attributes) {}

  View image;
  std::optional<View> labels;
};

// counts[i] gets attribute first + i, and `outside` the rest. Both are i64, on the input's device.
struct Bins {
  Bins(const View& totals, int64_t first_attribute = 0,
       const std::optional<View>& others = std::nullopt)
      : counts(totals), first(first_attribute), outside(others) {}

  View counts;
  int64_t first;
  std::optional<View> outside;
};

namespace count_detail {

// Counts, or with `bytes` asks for the workspace.
inline halation_status call(const Events& events, const Threshold& threshold,
                            const halation_count_results& results, const Execution& execution,
                            size_t* bytes = nullptr) {
  const halation_count_options options = threshold.options();
  return bytes != nullptr
             ? halation_count_events_workspace(&events, &options, &results, &execution, bytes)
             : halation_count_events(&events, &options, &results, &execution);
}

inline halation_status call(const Pixels& pixels, const Threshold& threshold,
                            const halation_count_results& results, const Execution& execution,
                            size_t* bytes = nullptr) {
  const halation_count_options options = threshold.options();
  const halation_view* labels = pixels.labels ? &*pixels.labels : nullptr;
  return bytes != nullptr
             ? halation_count_image_workspace(&pixels.image, labels, &options, &results, &execution,
                                              bytes)
             : halation_count_image(&pixels.image, labels, &options, &results, &execution);
}

inline halation_count_results results_of(const Bins& bins) {
  halation_count_results results = halation_count_results_defaults();
  results.bins = &bins.counts;
  results.first_bin = bins.first;
  results.outside = bins.outside ? &*bins.outside : nullptr;
  return results;
}

}  // namespace count_detail

// The counts of the selected Events or Pixels, by ascending attribute. Waits for the stream.
template <class Source>
std::vector<AttributeCount> count(const Source& source, const Threshold& threshold,
                                  const Execution& execution = {}) {
  std::vector<AttributeCount> counts;
  size_t found = HALATION_MAX_BINS;
  halation_status status = HALATION_OK;
  do {
    counts.resize(found);
    halation_count_results results = halation_count_results_defaults();
    results.counts = counts.data();
    results.capacity = counts.size();
    results.found = &found;
    status = count_detail::call(source, threshold, results, execution);
  } while (found > counts.size());
  check(status);
  counts.resize(found);
  return counts;
}

// Counts into stated bins, without waiting for the stream.
template <class Source>
void count(const Source& source, const Threshold& threshold, const Bins& bins,
           const Execution& execution = {}) {
  check(count_detail::call(source, threshold, count_detail::results_of(bins), execution));
}

template <class Source>
size_t count_workspace(const Source& source, const Threshold& threshold,
                       const Execution& execution = {}) {
  size_t found = 0;
  size_t bytes = 0;
  halation_count_results results = halation_count_results_defaults();
  results.found = &found;
  check(count_detail::call(source, threshold, results, execution, &bytes));
  return bytes;
}

template <class Source>
size_t count_workspace(const Source& source, const Threshold& threshold, const Bins& bins,
                       const Execution& execution = {}) {
  size_t bytes = 0;
  check(count_detail::call(source, threshold, count_detail::results_of(bins), execution, &bytes));
  return bytes;
}

}  // namespace halation
