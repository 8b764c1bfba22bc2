// Runs a stencil tile by tile. The kernel reads and writes the caller's memory wherever it can.
// Otherwise a part passes through scratch: padded where its window leaves the image, and converted
// where its type or strides are not the kernel's.
#include <cstring>
#include <optional>

#include "halation/stencil.h"
#include "kernels/stencil_table.h"
#include "runtime/core/copy.h"
#include "runtime/core/thread_pool.h"
#include "runtime/stencil/problem.h"

namespace halation::detail {
namespace {

struct TileLimits {
  int64_t row_elements, elements, rows;
};

// A CPU tile stays in the L2 cache with its scratch. A CUDA tile pays for its launches, and keeps
// within the grid's 65,535 rows of blocks.
constexpr TileLimits cpu_tile{1 << 14, 1 << 18, 1 << 15};
constexpr TileLimits cuda_tile{1 << 22, 1 << 24, 1 << 15};
// Side strips are whole vectors wide, which also keeps the part between them aligned.
constexpr int64_t strip_pixels = 16;

const Kernel& taps_kernel(int element) {
  switch (element) {
    case HALATION_U8: return kernels::stencil_u8_taps;
    case HALATION_F32: return kernels::stencil_f32_taps;
    case HALATION_I64: return kernels::stencil_i64_taps;
    default: return kernels::stencil_f64_taps;
  }
}

// Padding only moves bits, so it goes by size.
std::pair<const Kernel*, int> pad_kernel_and_type(int type) {
  switch (halation_type_size(type)) {
    case 1: return {&kernels::stencil_pad_u8, HALATION_U8};
    case 2: return {&kernels::stencil_pad_u16, HALATION_U16};
    case 4: return {&kernels::stencil_pad_u32, HALATION_U32};
    default: return {&kernels::stencil_pad_u64, HALATION_U64};
  }
}

// `outer` as the part that it shares with `inner`, and four strips around that. Any may be empty.
std::array<Rect, 5> split_around(const Rect& outer, const Rect& inner) {
  const Rect core = intersection(outer, inner);
  if (core.empty()) return {Rect{}, outer};
  return {core, Rect{outer.left, outer.top, outer.right, core.top},
          Rect{outer.left, core.top, core.left, core.bottom},
          Rect{core.right, core.top, outer.right, core.bottom},
          Rect{outer.left, core.bottom, outer.right, outer.bottom}};
}

// The part `rect` of an image that shows `shown`.
View crop(const View& image, const Rect& shown, const Rect& rect) {
  return slice(slice(image, 0, rect.top - shown.top, rect.height()), 1, rect.left - shown.left,
               rect.width());
}

// The CPU has a kernel with these nine offsets built in, which loads about half as much.
bool is_full_f32_cross(const StencilProblem& problem) {
  const Window& window = problem.window;
  return problem.arithmetic.element == HALATION_F32 && window.is_cross() &&
         window.reach() == contract::small_reach && window.taps.size() == 9;
}

class TileRunner {
 public:
  TileRunner(Call& call, const StencilProblem& problem, const Images& images)
      : problem_(problem),
        images_(images),
        channels_(images.input.shape[2]),
        launcher_(call.launcher()),
        fill_bits_(stored_bits(problem.fill, images.input.type)) {
    choose_tiles();
    const double operations = static_cast<double>(element_count(images.output) * images.count()) *
                              static_cast<double>(problem.window.taps.size());
    threads_ = launcher_.for_work(static_cast<int64_t>(std::min(operations, 1e18))).threads;
    launcher_.threads = 1;
    reserve_scratch(call);
    send_taps(call);
    if (!launcher_.on_cuda() && is_full_f32_cross(problem)) cross_.emplace(problem, channels_);
  }

  void run() const {
    if (launcher_.measuring) return;
    const int64_t tiles = columns_ * rows_;
    parallel_for(images_.count() * tiles, threads_, [&](int64_t index, int worker) {
      const Images image = images_.at(index / tiles);
      for (const Rect& part : split_around(tile(index % tiles), unpadded_)) {
        if (!part.empty()) run_part(image, part, scratch_[worker]);
      }
    });
  }

 private:
  struct Scratch {
    void* padded;
    void* converted;
    void* result;
  };

  // The tiles depend on the shape alone, so the result does not depend on the threads.
  void choose_tiles() {
    const TileLimits& limits = launcher_.on_cuda() ? cuda_tile : cpu_tile;
    const Rect& kept = problem_.kept;
    const Window& window = problem_.window;
    const int64_t widest = std::max(strip_pixels, limits.row_elements / channels_);
    tile_width_ = round_up(ceil_div(kept.width(), ceil_div(kept.width(), widest)), strip_pixels);
    // At least twice the window's height, or scratch would be mostly halo.
    const int64_t lowest = int64_t{2} * (window.max_dy - window.min_dy + 1);
    tile_height_ = std::clamp(limits.elements / (tile_width_ * channels_), lowest, limits.rows);
    columns_ = ceil_div(kept.width(), tile_width_);
    rows_ = ceil_div(kept.height(), tile_height_);

    const auto strip = [](int reach) { return round_up(std::max(reach, 0), strip_pixels); };
    const Rect& image = problem_.image;
    unpadded_ = problem_.border == HALATION_BORDER_INTERIOR
                    ? kept
                    : Rect{strip(-window.min_dx), -window.min_dy,
                           image.right - strip(window.max_dx), image.bottom - window.max_dy};
  }

  [[nodiscard]] Rect tile(int64_t index) const {
    const int64_t left = problem_.kept.left + (index % columns_ * tile_width_);
    const int64_t top = problem_.kept.top + (index / columns_ * tile_height_);
    return intersection({left, top, left + tile_width_, top + tile_height_}, problem_.kept);
  }

  [[nodiscard]] Rect source_of(const Rect& part) const {
    const Window& window = problem_.window;
    return {part.left + window.min_dx, part.top + window.min_dy, part.right + window.max_dx,
            part.bottom + window.max_dy};
  }

  [[nodiscard]] bool needs_padding(const Rect& source) const {
    return intersection(source, problem_.image) != source;
  }

  [[nodiscard]] bool suits_kernel(const View& image) const {
    return image.type == problem_.arithmetic.element && has_dense_rows(image);
  }

  [[nodiscard]] View dense_image(void* data, int type, const Rect& rect) const {
    return dense_view(data, type, {rect.height(), rect.width(), channels_});
  }

  void reserve_scratch(Call& call) {
    const auto elements = [&](const Rect& rect) {
      return rect.width() * rect.height() * channels_;
    };
    const int element = problem_.arithmetic.element;
    // Refuses, while the output is untouched, a tile that the kernels could not address.
    buffer_of(dense_image(nullptr, element, source_of(tile(0))));

    int64_t padded = 0;
    for (int64_t index = 0; index < columns_ * rows_; ++index) {
      for (const Rect& part : split_around(tile(index), unpadded_)) {
        if (!part.empty() && needs_padding(source_of(part))) {
          padded = std::max(padded, elements(source_of(part)));
        }
      }
    }
    const int64_t converted = suits_kernel(images_.input) ? 0 : elements(source_of(tile(0)));
    const int64_t result = suits_kernel(images_.output) ? 0 : elements(tile(0));
    for (int worker = 0; worker < threads_; ++worker) {
      scratch_.push_back({call.scratch(images_.input.type, {padded}).data,
                          call.scratch(element, {converted}).data,
                          call.scratch(element, {result}).data});
    }
  }

  // The offsets, then the weights, in one array so that CUDA gets them in few launches.
  void send_taps(Call& call) {
    const Window& window = problem_.window;
    const int64_t count = std::ssize(window.taps);
    const size_t weight_size = halation_type_size(problem_.arithmetic.accumulator);
    tap_words_.resize(2 * count);
    auto* bytes = reinterpret_cast<std::byte*>(tap_words_.data());
    for (int64_t index = 0; index < count; ++index) {
      const Tap& tap = window.taps[index];
      const std::array offset{static_cast<int32_t>((tap.dx - window.min_dx) * channels_),
                              tap.dy - window.min_dy};
      std::memcpy(&tap_words_[index], offset.data(), sizeof offset);
      std::memcpy(bytes + (count * sizeof offset) + (index * weight_size),
                  &problem_.arithmetic.weights[index], weight_size);
    }
    taps_ = call.constants(dense_view(tap_words_.data(), HALATION_U64, {2 * count}));
  }

  [[nodiscard]] View pad(const View& image, const Rect& source, void* memory) const {
    const View padded = dense_image(memory, image.type, source);
    const auto [kernel, type] = pad_kernel_and_type(image.type);
    Buffer from = buffer_of(image);
    Buffer to = buffer_of(padded);
    from.type = to.type = type;
    launcher_.run(*kernel, {problem_.border, fill_bits_, static_cast<int32_t>(source.left),
                            static_cast<int32_t>(source.top), from, to});
    return padded;
  }

  void filter(Buffer input, const Buffer& output) const {
    const int64_t width = output.dimensions[0].extent;
    const int64_t height = output.dimensions[1].extent;
    if (cross_ && width >= contract::small_window_min_columns &&
        height >= contract::small_window_min_rows) {
      input.dimensions[0].min = -contract::small_reach * channels_;
      input.dimensions[1].min = -contract::small_reach;
      std::vector<Argument> arguments = cross_->arguments();
      arguments.insert(arguments.end(), {input, output});
      launcher_.run(kernels::stencil_f32_full_cross5, arguments);
      return;
    }
    const Arithmetic& arithmetic = problem_.arithmetic;
    const int64_t count = std::ssize(arithmetic.weights);
    launcher_.run(taps_kernel(arithmetic.element),
                  {static_cast<int32_t>(input.dimensions[0].extent - width),
                   static_cast<int32_t>(input.dimensions[1].extent - height),
                   Buffer(taps_.data, HALATION_I32, {{2}, {count, 2}}),
                   Buffer(element_at(taps_, count), arithmetic.accumulator, {{count}}),
                   arithmetic.divisor, input, output});
  }

  void run_part(const Images& image, const Rect& part, const Scratch& scratch) const {
    const Arithmetic& arithmetic = problem_.arithmetic;
    const Rect source = source_of(part);
    View input = needs_padding(source) ? pad(image.input, source, scratch.padded)
                                       : crop(image.input, problem_.image, source);
    if (!suits_kernel(input)) {
      const View converted = dense_image(scratch.converted, arithmetic.element, source);
      copy(launcher_, input, converted);
      input = converted;
    }
    const View output = crop(image.output, problem_.region, part);
    const View result =
        suits_kernel(output) ? output : dense_image(scratch.result, arithmetic.element, part);

    filter(rows_of(input), rows_of(result));
    if (!suits_kernel(output)) copy(launcher_, result, output);
  }

  const StencilProblem& problem_;
  const Images& images_;
  int64_t channels_;
  Launcher launcher_;
  uint64_t fill_bits_;
  int threads_ = 1;
  int64_t tile_width_ = 0, tile_height_ = 0, columns_ = 0, rows_ = 0;
  Rect unpadded_{};  // outputs here read only the image
  std::vector<Scratch> scratch_;
  std::vector<uint64_t> tap_words_;
  View taps_{};
  std::optional<SmallWindowScalars> cross_;
};

// The part of every image in the stack, as one view.
View across_stack(const Images& images, View part) {
  for (const Axis& axis : images.stack) {
    part.shape[part.rank] = axis.extent;
    part.strides[part.rank++] = axis.strides[1];
  }
  return part;
}

}  // namespace

void run_tiles(Call& call, const StencilProblem& problem, const Images& images) {
  const auto fill = [&](const Rect& rect, double value) {
    if (rect.empty()) return;
    call.fill(across_stack(images, crop(images.output, problem.region, rect)), value);
  };
  const std::array parts = split_around(problem.region, problem.kept);
  for (const Rect& strip : std::span(parts).subspan(1)) fill(strip, problem.fill);

  if (problem.window.taps.empty()) {
    fill(problem.kept, 0);
  } else if (!problem.kept.empty()) {
    TileRunner(call, problem, images).run();
  }
}

}  // namespace halation::detail
