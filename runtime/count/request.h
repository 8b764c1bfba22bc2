// A count's arguments, checked.
#pragma once

#include "halation/count.h"
#include "runtime/core/call.h"
#include "runtime/count/list_columns.h"
#include "runtime/count/source.h"

namespace halation::detail::count {

// The views are still the caller's.
struct Request {
  Source source;
  halation_count_results results{};  // for what is not a view
  std::optional<View> bins, outside, total, indices;
  std::optional<ListColumns> list;
  std::optional<View> selected_x, selected_y, selected_attribute, selected_value;
  std::optional<int64_t> capacity;  // of the selected events and the indices, where there are any
  std::vector<Operand> operands;
};

Request request_events(const halation_events* events, const halation_count_options* options,
                       const halation_count_results* results);

Request request_image(const halation_view* image, const halation_view* labels,
                      const halation_count_options* options, const halation_count_results* results);

}  // namespace halation::detail::count
