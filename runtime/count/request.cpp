#include "runtime/count/request.h"

#include <cstdlib>
#include <limits>

#include "contract/count.h"
#include "runtime/core/error.h"
#include "runtime/core/options.h"

namespace halation::detail::count {
namespace {

int32_t accepted_outcomes(int64_t comparison) {
  using namespace contract::count;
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

// Whether two columns are different fields of one array of structs.
bool interleave(const View& first, const View& second) {
  if (first.rank != 1 || second.rank != 1) return false;
  const size_t first_bytes = halation_type_size(first.type);
  const size_t second_bytes = halation_type_size(second.type);
  const size_t period = std::abs(first.strides[0]) * first_bytes;
  if (period == 0 || period != std::abs(second.strides[0]) * second_bytes) return false;
  const auto phase = [&](const View& view) {
    return reinterpret_cast<uintptr_t>(view.data) % period;
  };
  const size_t gap = (phase(second) + period - phase(first)) % period;
  return gap >= first_bytes && gap + second_bytes <= period;
}

class RequestReader {
 public:
  RequestReader(const halation_count_options* options, const halation_count_results* results)
      : options_(read_options(options, halation_count_defaults(), "options")) {
    request_.results =
        read_options(&required(results, "results"), halation_count_results_defaults(), "results");
    request_.source.level = options_.threshold;
    request_.source.accepted = accepted_outcomes(options_.comparison);
  }

  Request events(const halation_events& events) && {
    Source& source = request_.source;
    source.value = reals(&events.value, "events.value");
    require_rank(source.value, 1, "events.value");
    source.attribute = integers(&events.attribute, "events.attribute");
    const halation_events* selected = request_.results.selected;
    if (options_.area != nullptr || (selected != nullptr && is_given(selected->x))) {
      source.x = integers(&events.x, "events.x");
    }
    if (options_.area != nullptr || (selected != nullptr && is_given(selected->y))) {
      source.y = integers(&events.y, "events.y");
    }
    if (options_.area != nullptr) {
      require_rank(source.area.emplace(reals(options_.area, "area")), 2, "area");
    }
    return std::move(*this).with_results();
  }

  Request image(const halation_view* image, const halation_view* labels) && {
    Source& source = request_.source;
    source.value = reals(image, "image");
    if (labels != nullptr) source.attribute = integers(labels, "labels");
    if (options_.area != nullptr) {
      require_events_shape(source.thresholds.emplace(reals(options_.area, "area")), "area");
    }
    return std::move(*this).with_results();
  }

 private:
  static bool is_given(const View& column) { return column.type != 0 || column.data != nullptr; }

  void require_events_shape(const View& view, const char* name) const {
    require_same_shape(view, name, request_.source.value, request_.operands.front().name);
  }

  View reals(const halation_view* given, const char* name) {
    const View view = checked_input(given, name);
    if (!fits_in(view.type, HALATION_F64)) {
      fail(HALATION_UNSUPPORTED, name, " is ", halation_type_name(view.type),
           "; values and thresholds are floats, or integers of up to 32 bits");
    }
    request_.operands.push_back({name, view});
    return view;
  }

  View integers(const halation_view* given, const char* name) {
    const View view = checked_input(given, name);
    if (is_float(view.type)) {
      refuse(name, " is ", halation_type_name(view.type), "; it must be of an integer type");
    }
    require_events_shape(view, name);
    request_.operands.push_back({name, view});
    return view;
  }

  View output(const halation_view* given, const char* name, int type) {
    const View view = checked_output(given, name);
    if (view.type != type) {
      refuse(name, " is ", halation_type_name(view.type), "; it must be ",
             halation_type_name(type));
    }
    for (const Operand& other : outputs_) {
      if (overlaps(view, other.view) && !interleave(view, other.view)) {
        refuse(name, " overlaps ", other.name);
      }
    }
    outputs_.push_back({name, view});
    request_.operands.push_back({name, view});
    return view;
  }

  std::optional<View> single_count(const halation_view* given, const char* name) {
    if (given == nullptr) return std::nullopt;
    const View view = output(given, name, HALATION_I64);
    if (element_count(view) != 1) {
      refuse(name, " has shape ", shape_text(view), "; it must be one element");
    }
    View column = dense_view(view.data, view.type, {1});
    column.device = view.device;
    return column;
  }

  View selection(const halation_view* given, const char* name, int type) {
    const View view = output(given, name, type);
    require_rank(view, 1, name);
    if (request_.capacity.value_or(view.shape[0]) != view.shape[0]) {
      refuse(name, " has shape ", shape_text(view),
             "; the selected columns and the indices must have one length");
    }
    request_.capacity = view.shape[0];
    return view;
  }

  std::optional<View> selected_column(const View& given, const char* name,
                                      const std::optional<View>& input) {
    if (!is_given(given)) return std::nullopt;
    if (!input) refuse(name, " is given, but an image has only its values, and labels if any");
    return selection(&given, name, input->type);
  }

  void read_bins() {
    const halation_count_results& results = request_.results;
    if (results.bins == nullptr && results.outside == nullptr) return;
    const View& bins = request_.bins.emplace(output(results.bins, "results.bins", HALATION_I64));
    require_rank(bins, 1, "results.bins");
    if (bins.shape[0] > HALATION_MAX_BINS) {
      fail(HALATION_UNSUPPORTED, "results.bins has shape ", shape_text(bins), "; the limit is ",
           HALATION_MAX_BINS, " bins");
    }
    if (bins.shape[0] > 0 &&
        results.first_bin > std::numeric_limits<int64_t>::max() - (bins.shape[0] - 1)) {
      refuse("results.first_bin is ", results.first_bin, ", so the bins pass the largest i64");
    }
    request_.outside = single_count(results.outside, "results.outside");
  }

  void read_list() {
    const halation_count_results& results = request_.results;
    if (results.list_attributes == nullptr && results.list_counts == nullptr) return;
    required(results.found, "results.found");
    const std::optional<View>& attribute = request_.source.attribute;
    const ListColumns& list =
        request_.list.emplace(output(results.list_attributes, "results.list_attributes",
                                     attribute ? attribute->type : HALATION_I64),
                              output(results.list_counts, "results.list_counts", HALATION_I64));
    require_rank(list.attributes, 1, "results.list_attributes");
    require_same_shape(list.counts, "results.list_counts", list.attributes,
                       "results.list_attributes");
  }

  Request with_results() && {
    const halation_count_results& results = request_.results;
    Source& source = request_.source;
    if (results.counts != nullptr) required(results.found, "results.found");
    if (results.capacity > 0) required(results.counts, "results.counts");
    read_bins();
    read_list();
    request_.total = single_count(results.total, "results.total");
    if (results.mask != nullptr) {
      require_events_shape(source.mask.emplace(output(results.mask, "results.mask", HALATION_U8)),
                           "results.mask");
    }
    if (results.indices != nullptr) {
      request_.indices = selection(results.indices, "results.indices", HALATION_I64);
    }
    if (const halation_events* selected = results.selected) {
      request_.selected_x = selected_column(selected->x, "results.selected.x", source.x);
      request_.selected_y = selected_column(selected->y, "results.selected.y", source.y);
      request_.selected_attribute =
          selected_column(selected->attribute, "results.selected.attribute", source.attribute);
      request_.selected_value =
          selected_column(selected->value, "results.selected.value", source.value);
    }
    if (request_.capacity && !request_.total && results.selected_found == nullptr) {
      refuse("the selected events need results.selected_found or results.total, for their number");
    }
    return std::move(request_);
  }

  halation_count_options options_;
  Request request_;
  std::vector<Operand> outputs_;
};

}  // namespace

Request request_events(const halation_events* events, const halation_count_options* options,
                       const halation_count_results* results) {
  return RequestReader(options, results).events(required(events, "events"));
}

Request request_image(const halation_view* image, const halation_view* labels,
                      const halation_count_options* options,
                      const halation_count_results* results) {
  return RequestReader(options, results).image(image, labels);
}

}  // namespace halation::detail::count
