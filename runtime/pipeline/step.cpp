#include "runtime/pipeline/step.h"

#include <algorithm>

#include "contract/pipeline.h"
#include "runtime/core/arguments.h"
#include "runtime/core/error.h"
#include "runtime/pipeline/boxes.h"
#include "runtime/pipeline/partials.h"
#include "runtime/platform/thread_pool.h"

namespace halation::detail::pipeline {
namespace {

using namespace contract::pipeline;
using Box = contract::pipeline::Box<int32_t>;
using Launch = contract::pipeline::Launch<int32_t>;

// An element of a fused kernel costs about as much as so many of a plain one.
constexpr int64_t work_per_element = 4;

int32_t narrowed(int64_t value) {
  if (std::abs(value) > INT32_MAX) {
    fail(HALATION_UNSUPPORTED,
         "a stride, or the number of planes or tiles, is 2^31 or more, which is past the limit");
  }
  return static_cast<int32_t>(value);
}

// Kernels have 64-bit offsets, but for the interior's on CUDA or with an interleaved result.
Buffer reversed_buffer(const View& view) {
  Buffer buffer(view.data, view.type, {});
  buffer.rank = view.rank;
  for (int position = 0; position < view.rank; ++position) {
    const int64_t extent = view.shape[position];
    buffer.dimensions[view.rank - 1 - position] = {
        narrowed(extent), extent > 1 ? narrowed(view.strides[position]) : 0};
  }
  return buffer;
}

bool has_short_offsets(const View& view) {
  const AddressRange range = address_range(view);
  return (range.end - range.begin) / halation_type_size(view.type) <= INT32_MAX;
}

bool is_compiled(const halation_program_kernel& kernel) {
  return std::ranges::any_of(kernel.entry_points, [](auto* entry) { return entry != nullptr; });
}

Box box_of(const Rectangle& part, int64_t first_block = 0, int64_t across = 1) {
  return {narrowed(part.x.begin),  narrowed(part.y.begin), narrowed(part.x.size()),
          narrowed(part.y.size()), narrowed(first_block),  narrowed(std::max<int64_t>(across, 1))};
}

class StepRunner {
 public:
  StepRunner(Call& call, const Bindings& bindings, const Step& step)
      : call_(call), bindings_(bindings), step_(step) {
    for (int position = 0; const int axis : each(step.outer)) {
      depth_ = narrowed(depth_ * bindings.extents[axis]);
      if (position++ < step.kept) kept_ = depth_;
    }
    extents_.reserve(step.extents.count);
    for (const int axis : each(step.extents)) extents_.push_back(narrowed(bindings.extents[axis]));
    buffers_.reserve(step.reads.count + step.writes.count);
    for (const int array : each(step.reads))
      buffers_.push_back(reversed_buffer(bindings.views[array]));
    for (const int array : each(step.writes))
      buffers_.push_back(reversed_buffer(bindings.views[array]));
  }

  void run() {
    if (element_count(result_) == 0) return;
    // The compiler counts on this, to keep sums inside their types.
    if (whole_.x.end * whole_.y.end > max_elements / std::max<int64_t>(depth_ / kept_, 1)) {
      fail(HALATION_UNSUPPORTED, array_.name, " has more than 2^40 terms, which is the limit");
    }
    call_.launcher().on_cuda() ? run_on_cuda() : run_on_cpu();
    if (array_.role == HALATION_PROGRAM_SCAN)
      scan(call_.launcher(), result_, step_.scanned_position);
    if (joins_) join_partials(call_, step_.op, partials_, result_);
  }

 private:
  [[nodiscard]] bool all_streamed(bool (*test)(const Array&, const View&)) const {
    return std::ranges::all_of(each(step_.streamed), [&](int array) {
      return test(bindings_.plan.arrays.items[array], bindings_.views[array]);
    });
  }

  [[nodiscard]] bool all_short() const {
    const auto is_short = [&](int array) { return has_short_offsets(bindings_.views[array]); };
    return std::ranges::all_of(each(step_.reads), is_short) &&
           std::ranges::all_of(each(step_.writes), is_short);
  }

  // The kernels then write these, as [planes, slots, the rest of the result].
  void make_partials(int64_t planes, int64_t slots, bool is_result = false) {
    const int64_t width = element_count(result_) / kept_;
    partials_ = is_result ? dense_view(result_.data, result_.type, {planes, slots, width})
                          : call_.scratch(result_.type, {planes, slots, width});
    buffers_.back() = reversed_buffer(partials_);
    joins_ = !is_result;
  }

  void launch(const halation_program_kernel& compiled, Launch where) const {
    using Bound = std::pair<const StepRunner*, Launch*>;
    const auto bind = [](const void* bound, ArgumentList& list) {
      const auto [self, place] = *static_cast<const Bound*>(bound);
      place->each([&](int32_t member) { list.add_scalar(member); });
      for (const int32_t extent : self->extents_) list.add_scalar(extent);
      for (const int param : each(self->step_.params))
        list.add_pointer(self->bindings_.params[param]);
      for (const Buffer& buffer : self->buffers_) list.add_buffer(buffer);
    };
    std::array<Row, isa_names.size()> rows{};
    size_t count = 0;
    for (size_t isa = 0; isa < rows.size(); ++isa) {
      if (auto* entry = compiled.entry_points[isa])
        rows[count++] = {static_cast<Isa>(isa), entry, bind};
    }
    const Kernel kernel{array_.name, std::span(rows).first(count)};
    const Bound bound(this, &where);
    call_.launcher().run_untyped(&kernel, &bound);
  }

  void run_on_cpu() {
    const Rectangle interior = is_compiled(step_.cpu_interior) && all_streamed(has_dense_rows) &&
                                       (array_.interleaved == 0 || all_short())
                                   ? interior_of(step_, bindings_.extents, 1)
                                   : Rectangle{};
    // The tiles depend on the shape alone, so that floats add up alike on any number of threads.
    const int64_t across = ceil_div(whole_.x.end, step_.cpu_general.columns);
    const int64_t rows = step_.cpu_general.rows;
    const int64_t tiles = across * ceil_div(whole_.y.end, rows);
    const int64_t elements = depth_ * whole_.x.end * whole_.y.end;
    int threads = call_.launcher().for_work(elements * work_per_element).threads;
    const bool has_bins = array_.role == HALATION_PROGRAM_SCATTER;
    if (has_bins) {
      threads =
          static_cast<int>(std::clamp<int64_t>(elements / element_count(result_), 1, threads));
      make_partials(kept_, threads, threads == 1);
      call_.zero(partials_);
    } else if (array_.role == HALATION_PROGRAM_REDUCE) {
      make_partials(depth_, tiles);
      clear_partials(call_, step_.op, partials_);
    }
    if (call_.launcher().dry_run) return launch(step_.cpu_general, {});

    const auto column_start = [&](int64_t column) {
      return column == across ? whole_.x.end
                              : whole_.x.end * column / across / cpu_columns * cpu_columns;
    };
    parallel_for(depth_ * tiles, threads, [&](int64_t task, int worker) {
      const int64_t column = task % tiles % across;
      const int64_t top = task % tiles / across * rows;
      const Rectangle tile{{column_start(column), column_start(column + 1)},
                           {top, std::min(top + rows, whole_.y.end)}};
      const auto run_part = [&](const halation_program_kernel& kernel, const Rectangle& part) {
        if (part.empty()) return;
        launch(kernel, {narrowed(task / tiles),
                        1,
                        has_bins ? worker : narrowed(task % tiles),
                        1,
                        {box_of(part)}});
      };
      Rectangle inner = intersection(tile, interior);
      if (inner.x.size() < cpu_columns) inner = {};
      run_part(step_.cpu_interior, inner);
      for (const Rectangle& part : border_of(tile, inner)) run_part(step_.cpu_general, part);
    });
  }

  // Null where none suits the views.
  [[nodiscard]] const halation_program_kernel* cuda_interior() const {
    if (!all_streamed(has_dense_rows) || !all_short()) return nullptr;
    if (is_compiled(step_.aligned_interior) && all_streamed(has_aligned_rows))
      return &step_.aligned_interior;
    return is_compiled(step_.unaligned_interior) ? &step_.unaligned_interior : nullptr;
  }

  // Whole tiles of threads. The blocks start at x = 0, so that a warp's rows are aligned.
  [[nodiscard]] Launch interior_launch(const halation_program_kernel& kernel,
                                       Rectangle& interior) const {
    interior = interior_of(step_, bindings_.extents,
                           &kernel == &step_.aligned_interior ? aligned_elements : 1);
    interior.x = {round_up(interior.x.begin, kernel.columns),
                  interior.x.end - (interior.x.end % kernel.columns)};
    interior.y.end -= interior.y.size() % kernel.rows;
    if (interior.empty()) return {};
    const int64_t across =
        ceil_div(interior.x.end / kernel.columns, step_.y < 0 ? block_threads : threads_x);
    const int64_t down = ceil_div(interior.y.size() / kernel.rows, step_.y < 0 ? 1 : threads_y);
    return {0, 0, 0, narrowed(across * down), {box_of(interior, 0, across)}};
  }

  [[nodiscard]] Launch border_launch(const Rectangle& interior, int32_t slot) const {
    Launch border{0, 0, slot, 0, {}};
    for (size_t side = 0; const Rectangle& part : border_of(whole_, interior)) {
      const int64_t across = ceil_div(part.x.size(), step_.cuda_general.columns);
      border.boxes[side++] = box_of(part, border.blocks, across);
      border.blocks =
          narrowed(border.blocks + (across * ceil_div(part.y.size(), step_.cuda_general.rows)));
    }
    return border;
  }

  // Whichever kernels run: a workspace is asked for without the pointers that choose them.
  [[nodiscard]] int64_t max_blocks() const {
    int64_t most = border_launch({}, 0).blocks;
    for (const halation_program_kernel* kernel :
         {&step_.aligned_interior, &step_.unaligned_interior}) {
      if (!is_compiled(*kernel)) continue;
      Rectangle interior;
      const int64_t blocks = interior_launch(*kernel, interior).blocks;
      most = std::max(most, blocks + border_launch(interior, 0).blocks);
    }
    return most;
  }

  void run_on_cuda() {
    const bool adds = array_.role == HALATION_PROGRAM_SCATTER ||
                      (array_.role == HALATION_PROGRAM_REDUCE && step_.op == HALATION_PROGRAM_SUM &&
                       result_.type == HALATION_I64);
    const halation_program_kernel* const interior_kernel = cuda_interior();
    Rectangle interior;
    const Launch inner =
        interior_kernel != nullptr ? interior_launch(*interior_kernel, interior) : Launch{};
    const Launch border = border_launch(interior, adds ? 0 : inner.blocks);
    if (adds) {
      make_partials(kept_, 1, true);
      call_.zero(partials_);
    } else if (array_.role == HALATION_PROGRAM_REDUCE) {
      make_partials(depth_, max_blocks());
      clear_partials(call_, step_.op, partials_);
    }
    for (int64_t z = 0; z < depth_; z += max_grid_side) {
      for (auto [kernel, where] :
           {std::pair(&step_.cuda_general, border), std::pair(interior_kernel, inner)}) {
        where.z = narrowed(z);
        where.depth = narrowed(std::min(depth_ - z, max_grid_side));
        if (where.blocks > 0) launch(*kernel, where);
      }
    }
  }

  Call& call_;
  const Bindings& bindings_;
  const Step& step_;
  const Array& array_ = bindings_.plan.arrays.items[step_.writes.items[0]];
  const View& result_ = bindings_.views[step_.writes.items[0]];
  Rectangle whole_ = whole_of(step_, bindings_.extents);
  int64_t depth_ = 1, kept_ = 1;
  std::vector<int32_t> extents_;
  std::vector<Buffer> buffers_;
  View partials_{};
  bool joins_ = false;
};

}  // namespace

void run_step(Call& call, const Bindings& bindings, const Step& step) {
  call.with_reusable_scratch([&] { StepRunner(call, bindings, step).run(); });
}

}  // namespace halation::detail::pipeline
