// Threshold-count's entry points: check the arguments, and deliver the results asked for.
#include "halation/count.h"

#include <algorithm>
#include <limits>

#include "runtime/core/copy.h"
#include "runtime/core/error.h"
#include "runtime/core/kernel_contract.h"
#include "runtime/core/options.h"
#include "runtime/count/tally.h"

namespace halation::detail {
namespace {

int32_t accepted_outcomes(int64_t comparison) {
  using namespace contract;
  switch (comparison) {
    case HALATION_GT: return accept_greater;
    case HALATION_GE: return accept_greater | accept_equal;
    case HALATION_LT: return accept_less;
    case HALATION_LE: return accept_less | accept_equal;
    case HALATION_EQ: return accept_equal;
    case HALATION_NE: return accept_less | accept_greater;
    default: refuse("options.comparison is ", comparison, ", which is no halation_comparison");
  }
}

// Checks a call's views, and remembers them as its operands.
class Request {
 public:
  Request(const halation_count_options* options, const halation_count_results* results)
      : options_(read_options(options, halation_count_defaults(), "options")),
        results_(read_options(&required(results, "results"), halation_count_results_defaults(),
                              "results")) {
    source_.level = options_.threshold;
    source_.accepted = accepted_outcomes(options_.comparison);
  }

  void read_events(const halation_events& events) {
    source_.value = reals(&events.value, "events.value");
    require_rank(source_.value, 1, "events.value");
    source_.attribute = attributes(&events.attribute, "events.attribute");
    if (options_.area == nullptr) return;
    source_.lookup = {integers(&events.x, "events.x"), integers(&events.y, "events.y"),
                      reals(options_.area, "area")};
    require_rank(source_.lookup->area, 2, "area");
  }

  void read_image(const halation_view* image, const halation_view* labels) {
    source_.value = reals(image, "image");
    if (labels != nullptr) source_.attribute = attributes(labels, "labels");
    if (options_.area == nullptr) return;
    source_.thresholds = reals(options_.area, "area");
    require_same_shape(*source_.thresholds, "area", source_.value, "image");
  }

  void run(const halation_execution* execution, size_t* workspace_query) {
    read_results();
    run_call(execution, operands_, workspace_query, [&](Call& call) {
      const CountSource source = source_on_device(call);
      // First, because it can still refuse the call.
      if (results_.found != nullptr) deliver_list(call, source);
      if (bins_) deliver_bins(call, source, *bins_);
    });
  }

 private:
  View reals(const halation_view* given, const char* name) {
    const View view = checked_input(given, name);
    if (!fits_in(view.type, HALATION_F64)) {
      fail(HALATION_UNSUPPORTED, name, " is ", halation_type_name(view.type),
           "; values and thresholds are floats, or integers of up to 32 bits");
    }
    operands_.push_back({name, view});
    return view;
  }

  View integers(const halation_view* given, const char* name) {
    View view = checked_input(given, name);
    if (is_float(view.type)) {
      refuse(name, " is ", halation_type_name(view.type), "; it must be of an integer type");
    }
    require_same_shape(view, name, source_.value, operands_.front().name);
    operands_.push_back({name, view});
    // As i64, attributes stay distinct, and coordinates past 2^63 stay outside the area.
    if (view.type == HALATION_U64) view.type = HALATION_I64;
    return view;
  }

  View attributes(const halation_view* given, const char* name) {
    unsigned_attributes_ = given->type == HALATION_U64;
    return integers(given, name);
  }

  View totals(const halation_view* given, const char* name) {
    const View view = checked_output(given, name);
    if (view.type != HALATION_I64) {
      refuse(name, " is ", halation_type_name(view.type), "; counts are i64");
    }
    operands_.push_back({name, view});
    return view;
  }

  void read_results() {
    if (results_.counts != nullptr) required(results_.found, "results.found");
    if (results_.capacity > 0) required(results_.counts, "results.counts");
    if (results_.bins == nullptr && results_.outside == nullptr) return;

    const View& bins = bins_.emplace(totals(results_.bins, "results.bins"));
    require_rank(bins, 1, "results.bins");
    if (bins.shape[0] > HALATION_MAX_BINS) {
      fail(HALATION_UNSUPPORTED, "results.bins has shape ", shape_text(bins), "; the limit is ",
           HALATION_MAX_BINS, " bins");
    }
    if (results_.first_bin > std::numeric_limits<int64_t>::max() - bins.shape[0]) {
      refuse("results.first_bin is ", results_.first_bin, ", so the bins pass the largest i64");
    }
    if (results_.outside == nullptr) return;
    outside_ = totals(results_.outside, "results.outside");
    if (element_count(*outside_) != 1) {
      refuse("results.outside has shape ", shape_text(*outside_), "; it must be one element");
    }
    if (overlaps(*outside_, bins)) refuse("results.outside overlaps results.bins");
  }

  [[nodiscard]] CountSource source_on_device(Call& call) const {
    CountSource source = source_;
    source.value = call.input(source.value);
    if (source.attribute) source.attribute = call.input(*source.attribute);
    if (source.thresholds) source.thresholds = call.input(*source.thresholds);
    if (source.lookup) {
      auto& [x, y, area] = *source.lookup;
      for (View* view : {&x, &y, &area}) *view = call.input(*view);
    }
    return source;
  }

  void deliver_list(Call& call, const CountSource& source) const {
    std::vector<halation_attribute_count> list = count_any_attributes(call, source);
    if (call.launcher().measuring) return;
    *results_.found = list.size();
    if (list.size() > results_.capacity) {
      fail(HALATION_BUFFER_TOO_SMALL, "results.capacity is ", results_.capacity, ", and there are ",
           list.size(), " attributes");
    }
    const int64_t flip = unsigned_attributes_ ? std::numeric_limits<int64_t>::min() : 0;
    std::ranges::sort(list, {}, [&](const auto& entry) { return entry.attribute ^ flip; });
    std::ranges::copy(list, results_.counts);
  }

  void deliver_bins(Call& call, const CountSource& source, const View& bins) const {
    const int64_t count = bins.shape[0];
    const View counted = count_in_bins(call, source, results_.first_bin, count);
    copy(call.launcher(), slice(counted, 0, 0, count), call.output(bins));
    if (outside_) {
      copy(call.launcher(), broadcast_like(*outside_, slice(counted, 0, count, 1)),
           call.output(*outside_));
    }
  }

  halation_count_options options_;
  halation_count_results results_;
  CountSource source_;
  bool unsigned_attributes_ = false;
  std::optional<View> bins_, outside_;
  std::vector<Operand> operands_;
};

void count_events(const halation_events* events, const halation_count_options* options,
                  const halation_count_results* results, const halation_execution* execution,
                  size_t* workspace_query) {
  Request request(options, results);
  request.read_events(required(events, "events"));
  request.run(execution, workspace_query);
}

void count_image(const halation_view* image, const halation_view* labels,
                 const halation_count_options* options, const halation_count_results* results,
                 const halation_execution* execution, size_t* workspace_query) {
  Request request(options, results);
  request.read_image(image, labels);
  request.run(execution, workspace_query);
}

}  // namespace
}  // namespace halation::detail

using namespace halation::detail;

halation_status halation_count_events(const halation_events* events,
                                      const halation_count_options* options,
                                      const halation_count_results* results,
                                      const halation_execution* execution) {
  return guarded([&] { count_events(events, options, results, execution, nullptr); });
}

halation_status halation_count_events_workspace(const halation_events* events,
                                                const halation_count_options* options,
                                                const halation_count_results* results,
                                                const halation_execution* execution,
                                                size_t* bytes) {
  return guarded(
      [&] { count_events(events, options, results, execution, &required(bytes, "bytes")); });
}

halation_status halation_count_image(const halation_view* image, const halation_view* labels,
                                     const halation_count_options* options,
                                     const halation_count_results* results,
                                     const halation_execution* execution) {
  return guarded([&] { count_image(image, labels, options, results, execution, nullptr); });
}

halation_status halation_count_image_workspace(const halation_view* image,
                                               const halation_view* labels,
                                               const halation_count_options* options,
                                               const halation_count_results* results,
                                               const halation_execution* execution, size_t* bytes) {
  return guarded(
      [&] { count_image(image, labels, options, results, execution, &required(bytes, "bytes")); });
}
