// C++ over count.h. A Source is Events, Pixels, or a std::vector of structs that events_of() takes.
#pragma once

#include <memory>
#include <optional>

#include "halation/core.hpp"
#include "halation/count.h"

namespace halation {

using Events = halation_events;
using AttributeCount = halation_attribute_count;

// One member of `size` structs, as a column.
template <class Struct, class Member>
View column_of(const Struct* first, size_t size, Member Struct::* member,
               halation_device where = HALATION_CPU) {
  static_assert(sizeof(Struct) % sizeof(Member) == 0, "the struct is packed");
  const Member* data = first != nullptr ? &(first->*member) : nullptr;
  return {data, {static_cast<int64_t>(size)}, {sizeof(Struct) / sizeof(Member)}, where};
}

// Structs with the members x, y, attribute and value, and any others. Nothing is copied.
template <class Event>
Events events_of(const Event* first, size_t size, halation_device where = HALATION_CPU) {
  return {column_of(first, size, &Event::x, where), column_of(first, size, &Event::y, where),
          column_of(first, size, &Event::attribute, where),
          column_of(first, size, &Event::value, where)};
}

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

// Columns of one length on the input's device: one of the attributes' type, and one of i64.
struct List {
  View attributes, counts;
};

// Counts that accumulate over calls of count_into().
class Tally {
 public:
  Tally() : tally_(nullptr, halation_tally_destroy) {
    halation_tally* made = nullptr;
    check(halation_tally_create(&made));
    tally_.reset(made);
  }

  // By ascending attribute.
  [[nodiscard]] std::vector<AttributeCount> counts() {
    const AttributeCount* first = nullptr;
    size_t size = 0;
    check(halation_tally_counts(get(), &first, &size));
    return {first, first + size};
  }

  [[nodiscard]] halation_tally* get() { return tally_.get(); }

 private:
  std::unique_ptr<halation_tally, void (*)(halation_tally*)> tally_;
};

// Where select() puts its results: any of them, on the input's device. count.h describes each.
struct Selected {
  Events events{};
  std::optional<View> indices, mask;
  // With this, select() does not wait, and what has no room is dropped.
  std::optional<View> total;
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

template <class Event>
halation_status call(const std::vector<Event>& events, const Threshold& threshold,
                     const halation_count_results& results, const Execution& execution,
                     size_t* bytes = nullptr) {
  return call(events_of(events.data(), events.size()), threshold, results, execution, bytes);
}

inline halation_count_results results_of(const Selected& selected, size_t* found) {
  halation_count_results results = halation_count_results_defaults();
  results.selected = &selected.events;
  results.indices = selected.indices ? &*selected.indices : nullptr;
  results.mask = selected.mask ? &*selected.mask : nullptr;
  results.total = selected.total ? &*selected.total : nullptr;
  results.selected_found = selected.total ? nullptr : found;
  return results;
}

inline halation_count_results results_of(const Bins& bins) {
  halation_count_results results = halation_count_results_defaults();
  results.bins = &bins.counts;
  results.first_bin = bins.first;
  results.outside = bins.outside ? &*bins.outside : nullptr;
  return results;
}

inline halation_count_results results_of(const List& list, size_t* found) {
  halation_count_results results = halation_count_results_defaults();
  results.list_attributes = &list.attributes;
  results.list_counts = &list.counts;
  results.found = found;
  return results;
}

}  // namespace count_detail

// Adds to a tally. Waits for the stream.
template <class Source>
void count_into(const Source& source, const Threshold& threshold, Tally& tally,
                const Execution& execution = {}) {
  halation_count_results results = halation_count_results_defaults();
  results.tally = tally.get();
  check(count_detail::call(source, threshold, results, execution));
}

// The counts by ascending attribute. Waits for the stream.
template <class Source>
std::vector<AttributeCount> count(const Source& source, const Threshold& threshold,
                                  const Execution& execution = {}) {
  Tally tally;
  count_into(source, threshold, tally, execution);
  return tally.counts();
}

// The same, left on the input's device. Returns their number, and throws where they have too little
// room. Waits for the stream.
template <class Source>
size_t count(const Source& source, const Threshold& threshold, const List& list,
             const Execution& execution = {}) {
  size_t found = 0;
  check(count_detail::call(source, threshold, count_detail::results_of(list, &found), execution));
  return found;
}

template <class Source>
size_t count_workspace(const Source& source, const Threshold& threshold, const List& list,
                       const Execution& execution = {}) {
  size_t found = 0;
  size_t bytes = 0;
  check(count_detail::call(source, threshold, count_detail::results_of(list, &found), execution,
                           &bytes));
  return bytes;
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

// Adds to stated bins, without waiting for the stream.
template <class Source>
void count_into(const Source& source, const Threshold& threshold, const Bins& bins,
                const Execution& execution = {}) {
  halation_count_results results = count_detail::results_of(bins);
  results.accumulate = 1;
  check(count_detail::call(source, threshold, results, execution));
}

// Returns the number selected, and throws where they have too little room. With `total`, returns 0.
template <class Source>
size_t select(const Source& source, const Threshold& threshold, const Selected& selected,
              const Execution& execution = {}) {
  size_t found = 0;
  check(
      count_detail::call(source, threshold, count_detail::results_of(selected, &found), execution));
  return found;
}

template <class Source>
size_t select_workspace(const Source& source, const Threshold& threshold, const Selected& selected,
                        const Execution& execution = {}) {
  size_t found = 0;
  size_t bytes = 0;
  check(count_detail::call(source, threshold, count_detail::results_of(selected, &found), execution,
                           &bytes));
  return bytes;
}

// The indices of the selected events of a source in host memory, ascending.
template <class Source>
std::vector<int64_t> select_indices(const Source& source, const Threshold& threshold,
                                    const Execution& execution = {}) {
  std::vector<int64_t> indices(select(source, threshold, Selected(), execution));
  int64_t total = 0;
  select(source, threshold, {{}, View(indices), std::nullopt, View(&total, {1})}, execution);
  return indices;
}

// The selected structs, whole and in order.
template <class Event>
std::vector<Event> select(const std::vector<Event>& events, const Threshold& threshold,
                          const Execution& execution = {}) {
  const std::vector<int64_t> indices = select_indices(events, threshold, execution);
  std::vector<Event> kept;
  kept.reserve(indices.size());
  for (const int64_t index : indices) kept.push_back(events[index]);
  return kept;
}

}  // namespace halation
