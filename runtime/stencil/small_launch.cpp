#include "runtime/stencil/small_launch.h"

#include "contract/kernels.h"

namespace halation::detail::stencil {
namespace {

namespace tuned = tuning::stencil::cuda;

using kernels::Small;
using Layout = Small::Layout;

constexpr int64_t word_bytes = sizeof(uint32_t);

int64_t size_of(const Buffer& rows) {
  return static_cast<int64_t>(halation_type_size(rows.type));
}

// How many elements lie between the last multiple of so many bytes and the first.
int64_t skew_of(const Buffer& rows, int64_t bytes) {
  return static_cast<int64_t>(reinterpret_cast<uintptr_t>(rows.data) % bytes) / size_of(rows);
}

Buffer columns_of(Buffer rows, int64_t first, int64_t count) {
  rows.data = static_cast<std::byte*>(rows.data) + (first * size_of(rows));
  rows.dimensions[0].extent = count;
  return rows;
}

bool is_aligned(const Buffer& rows) {
  return has_aligned_rows(rows, static_cast<int>(contract::aligned_bytes / size_of(rows)));
}

Buffer in_words(Buffer rows) {
  const int64_t in_word = word_bytes / size_of(rows);
  rows.type = HALATION_U32;
  rows.dimensions[0].extent /= in_word;
  for (const int axis : {1, 2}) rows.dimensions[axis].stride /= in_word;
  return rows;
}

// From the word of its first element to that of its last, as one row.
Buffer line_of_words(const Buffer& rows) {
  const int64_t skew = skew_of(rows, word_bytes);
  int64_t elements = skew + 1;
  for (const auto& [extent, stride] : rows.dimensions) elements += (extent - 1) * stride;
  return {columns_of(rows, -skew, 0).data,
          HALATION_U32,
          {{ceil_div(elements * size_of(rows), word_bytes)}}};
}

// Of the output's, in elements.
struct Columns {
  int64_t begin, end;
};

// A kernel, with the arguments that have it filter the whole launch.
struct Ready {
  TypedKernel<Small> kernel;
  Small given;
  int64_t halo;

  // Those whose windows, and so many elements more on each side, lie in the input.
  [[nodiscard]] Columns inner_columns(int64_t more) const {
    const int64_t offset = given.left * given.pixel_stride;
    const int64_t reach = (halo * given.pixel_stride) + more;
    return {std::max<int64_t>(reach - offset, 0),
            std::min(given.output.dimensions[0].extent,
                     given.input.dimensions[0].extent - offset - reach)};
  }
};

class SmallLaunch {
 public:
  SmallLaunch(const Candidates& candidates, const Launch& launch)
      : candidates_(&candidates), launch_(&launch), launcher_(launch.launcher) {}

  void run_on_cpu() {
    Ready ready = ready_for(Layout::any);
    const auto [begin, end] = ready.inner_columns(0);
    int64_t vector = narrowest_vector(launch_->input.type);
    if (launcher_.isa == Isa::avx512) {
      const bool is_narrow = end - begin < 2 * vector;
      if (is_narrow && ready.kernel.kernel->row_for(Isa::avx2, 0) != nullptr) {
        launcher_.isa = Isa::avx2;
      } else {
        vector *= 2;
      }
    }
    ready.given.first_plain = begin;
    ready.given.plain_columns = end - begin >= vector ? end - begin : 0;
    launcher_.run(ready.kernel, ready.given);
  }

  void run_on_cuda() const {
    const int64_t width = launch_->output.shape[x_axis];
    const int64_t elements = element_count(launch_->output);
    if (width < tuned::small_columns || elements <= tuned::max_unpacked_elements) {
      run_pixels(Layout::any, 0, width);
      return;
    }
    const Ready words = ready_for(by_channels(Layout::words1, Layout::words3, Layout::words4));
    if (words.kernel && words.given.left == 0 && launch_->input.shape[x_axis] == width &&
        run_aligned(words, words.given.input, words.given.output)) {
      return;
    }
    std::optional<Columns> core;
    if (elements >= tuned::min_cored_elements) {
      core = run_aligned_core(words);
      if (!core) core = run_shifted_core();
    }
    if (core) {
      run_pixels(Layout::any, 0, ceil_div(core->begin, launch_->channels()));
      run_pixels(Layout::any, core->end / launch_->channels(), width);
      return;
    }
    const bool is_grey = launch_->channels() == 1 && ready_for(Layout::image1).kernel;
    run_pixels(is_grey ? Layout::image1 : Layout::any, 0, width);
  }

 private:
  using Maybe = std::optional<Layout>;

  [[nodiscard]] Maybe by_channels(Layout one, Layout three, Layout four) const {
    switch (launch_->channels()) {
      case 1: return one;
      case 3: return three;
      case 4: return four;
      default: return std::nullopt;
    }
  }

  // Its kernel is null where no candidate has one.
  [[nodiscard]] Ready ready_for(Maybe layout) const {
    for (const Candidate& candidate : candidates_->all) {
      if (!layout) break;
      const auto kernel = candidates_->kernel(candidate, *layout);
      if (!kernel.runs_on(launcher_.isa)) continue;
      Ready ready{kernel, candidate.arguments, candidate.halo};
      Small& given = ready.given;
      launch_->border.give_to(given, launch_->input.type);
      given.left = launch_->origin[x_axis] + candidates_->centre[x_axis];
      given.top = launch_->origin[y_axis] + candidates_->centre[y_axis];
      given.pixel_stride = launch_->channels();
      given.input = rows_of(launch_->input, candidates_->as_type);
      given.output = rows_of(launch_->output, candidates_->as_type);
      return ready;
    }
    return {};
  }

  void run_pixels(Layout layout, int64_t begin, int64_t end) const {
    if (begin >= end) return;
    auto [kernel, given, halo] = ready_for(layout);
    given.left += begin;
    given.output =
        columns_of(given.output, begin * given.pixel_stride, (end - begin) * given.pixel_stride);
    launcher_.run(kernel, given);
  }

  [[nodiscard]] bool run_aligned(Ready words, const Buffer& input, const Buffer& output) const {
    if (!is_aligned(input) || !is_aligned(output)) return false;
    words.given.input = input;
    words.given.words = in_words(input);
    words.given.output = in_words(output);
    launcher_.run(words.kernel, words.given);
    return true;
  }

  // Where only the rows' ends are not aligned. The kernel takes the rest for a whole image, so what
  // it stores at the ends of that is wrong.
  [[nodiscard]] std::optional<Columns> run_aligned_core(const Ready& words) const {
    if (!words.kernel) return std::nullopt;
    const Small& given = words.given;
    const int64_t offset = given.left * given.pixel_stride;
    const int64_t reach = words.halo * given.pixel_stride;
    const int64_t unit = contract::aligned_bytes / size_of(given.input);
    const int64_t skew = skew_of(given.input, contract::aligned_bytes) + offset;
    const auto [inner, end] = words.inner_columns(-reach);
    const int64_t first = round_up(skew + inner, unit) - skew;
    const int64_t count = (end - first) / unit * unit;
    if (count < tuned::min_core_columns ||
        !run_aligned(words, columns_of(given.input, first + offset, count),
                     columns_of(given.output, first, count))) {
      return std::nullopt;
    }
    return Columns{first + reach, first + count - reach - given.pixel_stride};
  }

  [[nodiscard]] std::optional<Columns> run_shifted_core() const {
    Ready shifted = ready_for(by_channels(Layout::shifted1, Layout::shifted3, Layout::shifted4));
    if (!shifted.kernel) return std::nullopt;
    Small& given = shifted.given;
    const Buffer input = given.input;
    const Buffer output = given.output;
    const auto [begin, end] = shifted.inner_columns(2 * word_bytes);
    given.columns = end - begin;
    given.rows = output.dimensions[1].extent;
    given.input_rows = input.dimensions[1].extent;
    given.input_place = {skew_of(input, word_bytes) + begin + (given.left * given.pixel_stride),
                         input.dimensions[1].stride, input.dimensions[2].stride};
    given.output_place = {skew_of(output, word_bytes) + begin, output.dimensions[1].stride,
                          output.dimensions[2].stride};
    if (given.columns < tuned::min_core_columns || given.top < 0 ||
        given.top + given.rows > given.input_rows || std::ranges::min(given.input_place) < 0 ||
        std::ranges::min(given.output_place) < 0) {
      return std::nullopt;
    }
    given.words = line_of_words(input);
    const Buffer line = line_of_words(output);
    given.output = {
        line.data, line.type, {line.dimensions[0], {1, 0}, {output.dimensions[2].extent, 0}}};
    launcher_.run(shifted.kernel, given);
    return Columns{begin + word_bytes, end - word_bytes};
  }

  const Candidates* candidates_;
  const Launch* launch_;
  Launcher launcher_;
};

}  // namespace

int64_t narrowest_vector(int type) {
  return contract::cpu_vector_bytes / 2 / static_cast<int64_t>(halation_type_size(type));
}

void run_small(const Candidates& candidates, const Launch& launch) {
  if (launch.launcher.dry_run) return;
  SmallLaunch small(candidates, launch);
  launch.launcher.on_cuda() ? small.run_on_cuda() : small.run_on_cpu();
}

}  // namespace halation::detail::stencil
