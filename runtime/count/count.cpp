// Threshold-count: selects events or pixels, and counts them, bins them or copies them out.
//
// A chunk of events is first marked, with a byte for each. All results are made from that mask.
// For events (x, y, attribute, value) against an area of thresholds:
//
//   request, source      check the arguments, and join an image's axes
//   pass                 cuts the chunks, gives them to workers, and converts odd columns
//   marker, event_test   make the mask: value > area[y, x]
//   bins, byte_total     count, in bins of each thread's or block's own
//   compaction           finds the selected positions, and gathers each column
//   list                 samples unknown attributes, and tries bins, a dictionary, then grouping
//   grouping, key_sort   hash or sort them
//
// On CUDA, random look-ups in the area are bound by the L2 cache. So where 32-bit events far
// outnumber the cells, a threshold bitmap, with one bit a cell, is kept in shared memory. It
// decides about half of the events without a look-up.
//
// This file has the entry points, and the order of the passes that deliver a call's results.
#include "halation/count.h"

#include <algorithm>
#include <utility>

#include "runtime/core/copy.h"
#include "runtime/core/error.h"
#include "runtime/count/bins.h"
#include "runtime/count/compaction.h"
#include "runtime/count/list.h"
#include "runtime/count/request.h"

namespace halation::detail::count {
namespace {

class Delivery {
 public:
  Delivery(Call& call, const Request& request)
      : call_(&call), request_(&request), source_(request.source) {
    source_.value = call.input(source_.value);
    for (std::optional<View>* view :
         {&source_.attribute, &source_.x, &source_.y, &source_.area, &source_.thresholds}) {
      if (*view) *view = call.input(**view);
    }
    source_.mask.reset();
  }

  // What can still refuse the call comes first, so that a refused call writes no view.
  void run() {
    const halation_count_results& results = request_->results;
    const bool is_unsigned = source_.attribute && source_.attribute->type == HALATION_U64;
    const Source in_any_order = simplified(source_, false);
    const bool may_overflow = request_->capacity.value_or(source_.events()) < source_.events();
    std::optional<int64_t> selected;
    if (results.selected_found != nullptr && may_overflow) {
      call_->with_reusable_scratch(
          [&] { selected = fetched(count_in_bins(*call_, in_any_order, {})); });
    }
    const bool selected_fit = !selected || *selected <= request_->capacity;

    // A sort may write the columns itself, where it is the last that can refuse.
    std::optional<ListColumns> columns;
    if (const auto& given = request_->list) {
      columns = {call_->updated_output(given->attributes), call_->updated_output(given->counts)};
    }
    const bool has_host_list = results.counts != nullptr || results.tally != nullptr;
    Counted counted;
    if (results.found != nullptr || results.tally != nullptr) {
      counted = count_any_attributes(*call_, in_any_order,
                                     selected_fit && !has_host_list ? columns : std::nullopt);
    }
    if (!is_dry()) {
      if (results.tally != nullptr) results.tally->check(counted.list, is_unsigned);
      require_room(counted.written.value_or(std::ssize(counted.list)), selected);
    }

    write_views(results.selected_found != nullptr && !selected);
    if (columns) write_columns(*call_, counted.list, *columns);
    if (is_dry()) return;
    if (results.counts != nullptr) std::ranges::copy(counted.list, results.counts);
    if (results.tally != nullptr) results.tally->add(std::move(counted.list), is_unsigned);
  }

 private:
  [[nodiscard]] bool is_dry() const { return call_->launcher().dry_run; }

  [[nodiscard]] int64_t fetched(const View& count) const {
    int64_t value = 0;
    call_->fetch(count, &value);
    return value;
  }

  void require_room(int64_t attributes, std::optional<int64_t> selected) const {
    const halation_count_results& results = request_->results;
    if (selected) *results.selected_found = *selected;
    if (results.found != nullptr) *results.found = attributes;
    if (request_->list && attributes > request_->list->room()) {
      fail(HALATION_BUFFER_TOO_SMALL, "the list's columns have room for ", request_->list->room(),
           ", and there are ", attributes, " attributes");
    }
    const bool has_counts = results.counts != nullptr || !request_->list;
    if (results.found != nullptr && has_counts && std::cmp_greater(attributes, results.capacity)) {
      fail(HALATION_BUFFER_TOO_SMALL, "results.capacity is ", results.capacity, ", and there are ",
           attributes, " attributes");
    }
    if (selected && request_->capacity && *selected > *request_->capacity) {
      fail(HALATION_BUFFER_TOO_SMALL, "the selected events have room for ", *request_->capacity,
           ", and there are ", *selected);
    }
  }

  void add_outputs(Compaction& compaction, const Source& source) const {
    const auto add = [&](const std::optional<View>& from, const std::optional<View>& to) {
      if (from && to) compaction.add_field(*from, call_->updated_output(*to));
    };
    add(source.x, request_->selected_x);
    add(source.y, request_->selected_y);
    add(source.attribute, request_->selected_attribute);
    add(source.value, request_->selected_value);
    if (request_->indices) compaction.add_indices(call_->updated_output(*request_->indices));
  }

  // Each of the caller's counts, with its part of a BinCounter's totals.
  [[nodiscard]] std::vector<std::pair<View, View>> bin_outputs(const View& totals) const {
    const auto placed = [&](const View& view) {
      return request_->results.accumulate != 0 ? call_->updated_output(view) : call_->output(view);
    };
    const int64_t count = totals.shape[0] - 1;
    std::vector<std::pair<View, View>> outputs;
    if (request_->bins) outputs.emplace_back(placed(*request_->bins), slice(totals, 0, 0, count));
    if (request_->outside) {
      outputs.emplace_back(placed(*request_->outside), slice(totals, 0, count, 1));
    }
    return outputs;
  }

  // One pass makes them all.
  void write_views(bool reports_selected) {
    const Request& request = *request_;
    const bool needs_total = request.total || reports_selected;
    if (!request.bins && !request.source.mask && !request.capacity && !needs_total) return;
    if (request.source.mask) source_.mask = call_->output(*request.source.mask);
    const Source source = simplified(source_, request.capacity.has_value());
    const int64_t bins = request.bins ? request.bins->shape[0] : 0;
    PassLimits limits = bin_limits(source, bins);
    if (request.capacity) limits.cuda_events = PassLimits().cuda_events;
    Pass pass(*call_, source, limits);

    std::optional<Compaction> compaction;
    std::optional<BinCounter> binned, all;
    if (request.capacity) add_outputs(compaction.emplace(pass), source);
    if (needs_total && !compaction) all.emplace(pass, std::nullopt, BinRange{});
    std::vector<std::pair<View, View>> outputs;
    if (request.bins) {
      binned.emplace(pass, source.attribute, stated_range(source, request.results.first_bin, bins));
      outputs = bin_outputs(binned->totals());
    }
    if (request.results.accumulate != 0) {
      for (const auto& [output, totals] : outputs) copy(call_->launcher(), output, totals);
    }

    const bool only_counts = !compaction && !source.mask;
    if (only_counts && binned && !all) {
      binned->add_all();
    } else if (only_counts && all && !binned) {
      all->add_all();
    } else {
      const Marker marker(pass);
      pass.run([&](const Chunk& chunk) {
        const Buffer mask = marker.mark(chunk);
        if (compaction) compaction->add(chunk, mask);
        if (binned) binned->add(chunk, mask);
        if (all) all->add(chunk, mask);
      });
    }

    if (binned) binned->finish();
    for (const auto& [output, totals] : outputs) copy(call_->launcher(), totals, output);
    if (all) all->finish();
    if (!needs_total) return;
    const View total = compaction ? compaction->total() : all.value().totals();
    if (request.total) copy(call_->launcher(), total, call_->output(*request.total));
    if (reports_selected && !is_dry()) *request.results.selected_found = fetched(total);
  }

  Call* call_;
  const Request* request_;
  Source source_;
};

void run_count(const Request& request, const halation_execution* execution,
               size_t* workspace_query) {
  run_call(execution, request.operands, workspace_query,
           [&](Call& call) { Delivery(call, request).run(); });
}

}  // namespace
}  // namespace halation::detail::count

using namespace halation::detail;
using namespace halation::detail::count;

halation_status halation_count_events(const halation_events* events,
                                      const halation_count_options* options,
                                      const halation_count_results* results,
                                      const halation_execution* execution) {
  return guarded([&] { run_count(request_events(events, options, results), execution, nullptr); });
}

halation_status halation_count_events_workspace(const halation_events* events,
                                                const halation_count_options* options,
                                                const halation_count_results* results,
                                                const halation_execution* execution,
                                                size_t* bytes) {
  return guarded([&] {
    run_count(request_events(events, options, results), execution, &required(bytes, "bytes"));
  });
}

halation_status halation_count_image(const halation_view* image, const halation_view* labels,
                                     const halation_count_options* options,
                                     const halation_count_results* results,
                                     const halation_execution* execution) {
  return guarded(
      [&] { run_count(request_image(image, labels, options, results), execution, nullptr); });
}

halation_status halation_count_image_workspace(const halation_view* image,
                                               const halation_view* labels,
                                               const halation_count_options* options,
                                               const halation_count_results* results,
                                               const halation_execution* execution, size_t* bytes) {
  return guarded([&] {
    run_count(request_image(image, labels, options, results), execution, &required(bytes, "bytes"));
  });
}
