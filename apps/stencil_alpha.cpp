#include "apps/stencil_alpha.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/core/thread_pool.h"

namespace halation::apps {
namespace {

using Kind = AlphaRule::Kind;

constexpr int64_t band_samples = 1 << 20;
constexpr int row_axis = 1;

// One weight that scales nothing and meets no fill value treats every channel alike.
bool only_moves(double weight, int64_t window_size, const StencilOptions& options) {
  const bool has_margin = std::ranges::max(options.margin) > 0;
  const bool fills =
      options.border == HALATION_BORDER_CONSTANT || options.border == HALATION_BORDER_INTERIOR;
  return weight == options.divisor && !has_margin && (window_size == 1 || !fills);
}

// As [pages, rows, columns, channels].
Array with_pages(const Array& image) {
  Shape extents = image.extents();
  if (extents.size() == 3) extents.insert(extents.begin(), 1);
  return image.seen_as(View(image.data, image.element_type(), extents));
}

View alpha_of(const Array& image) {
  return image.slice(image.rank - 1, image.shape[image.rank - 1] - 1, 1);
}

bool is_opaque(const Array& image, double opaque) {
  return io::with_type(image.element_type(), [&]<class T>(T) {
    const std::span<const T> samples = image.elements<T>();
    const auto channels = static_cast<size_t>(image.shape[image.rank - 1]);
    for (size_t at = channels - 1; at < samples.size(); at += channels) {
      if (static_cast<double>(samples[at]) != opaque) return false;
    }
    return true;
  });
}

// One step of a blur or an order filter, a band of rows at a time to spare memory.
class BandFilter {
 public:
  BandFilter(const io::Picture& picture, const StencilOptions& options, const AlphaRule& rule,
             const Filtering& filter, int threads)
      : picture_(&picture), options_(options), rule_(rule), filter_(&filter), threads_(threads) {
    options_.steps = 1;
    options_.region = 1;
    halo_ = std::max(rule.reach, options.margin[options.axes - 2]);
  }

  void run(const Array& input, const Array& output) const {
    const int64_t pages = options_.axes == 3 ? input.shape[0] : 1;
    const int64_t height = input.shape[row_axis];
    const int64_t rows =
        std::max({band_samples / (pages * input.strides[row_axis]), halo_, int64_t{1}});
    for (int64_t page = 0; page < input.shape[0]; page += pages) {
      for (int64_t top = 0; top < height; top += rows) {
        const View target =
            output.slice(0, page, pages).slice(row_axis, top, std::min(rows, height - top));
        io::with_type(working_type(input.element_type()),
                      [&]<class T>(T) { run_band<T>(input.slice(0, page, pages), top, target); });
      }
    }
  }

 private:
  // It holds a colour times its alpha, or for an order filter each sample.
  [[nodiscard]] halation_type working_type(halation_type stored) const {
    const size_t size = halation_type_size(stored);
    if (rule_.kind == Kind::order && size < 8) return stored;
    return size <= 2 ? HALATION_F32 : HALATION_F64;
  }

  template <class Body>
  void for_each_row(const View& band, const Body& body) const {
    const int64_t width = band.shape[2];
    detail::parallel_for(band.shape[0] * band.shape[row_axis], threads_, [&](int64_t row, int) {
      body(row / band.shape[row_axis], row % band.shape[row_axis], row * width, width);
    });
  }

  template <class T>
  void run_band(const View& image, int64_t top, const View& target) const {
    // The band's edge is never reached, except where it is the image's and the border applies.
    const int64_t height = image.shape[row_axis];
    const int64_t rows = target.shape[row_axis];
    const bool wraps = options_.border == HALATION_BORDER_WRAP;
    const int64_t first = wraps ? top - halo_ : std::max<int64_t>(top - halo_, 0);
    const int64_t end = wraps ? top + rows + halo_ : std::min(top + rows + halo_, height);
    const halation_type type = working_type(static_cast<halation_type>(image.type));
    const auto band = [&](int64_t count, int64_t channels) {
      return Array(type, {image.shape[0], count, image.shape[2], channels});
    };
    const int64_t colours = picture_->colours;
    const Array colour = band(end - first, colours);
    const Array alpha = band(end - first, 1);
    const Array pixels = band(end - first, colours + 1);
    for (int64_t y = first, count = 0; y < end; y += count) {
      const int64_t source = ((y % height) + height) % height;
      count = std::min(end - y, height - source);
      copy(image.slice(row_axis, source, count), pixels.slice(row_axis, y - first, count));
    }
    weigh<T>(pixels, colour, alpha);

    StencilOptions options = options_;
    options.origin[options.axes - 2] = top - first;
    const Array new_colour = band(rows, colours);
    const Array new_alpha = band(rows, 1);
    (*filter_)(colour, new_colour, options);
    options.fill = rule_.kind == Kind::blur ? 1 : std::min(picture_->opaque, largest<T>());
    if (rule_.kind == Kind::blur) options.divisor = rule_.sum;
    (*filter_)(alpha, new_alpha, options);

    const View own = pixels.slice(row_axis, top - first, rows);
    unweigh<T>(new_colour, new_alpha, own);
    copy(own, target);
  }

  template <class T>
  static double largest() {
    return std::is_integral_v<T> ? static_cast<double>(std::numeric_limits<T>::max()) : INFINITY;
  }

  [[nodiscard]] bool weighs_colours() const {
    return rule_.kind == Kind::blur && picture_->alpha == io::Alpha::straight;
  }

  // A blur takes alpha from 0 to 1.
  template <class T>
  void weigh(const Array& pixels, const Array& colour, const Array& alpha) const {
    const int64_t colours = picture_->colours;
    const double to_cover = rule_.kind == Kind::blur ? picture_->opaque : 1;
    const bool weighs = weighs_colours();
    for_each_row(pixels, [&](int64_t /*page*/, int64_t /*y*/, int64_t first, int64_t count) {
      const T* pixel = static_cast<T*>(pixels.data) + (first * (colours + 1));
      T* out = static_cast<T*>(colour.data) + (first * colours);
      for (T& cover : std::span(static_cast<T*>(alpha.data) + first, count)) {
        cover = static_cast<T>(static_cast<double>(pixel[colours]) / to_cover);
        for (const T sample : std::span(pixel, colours)) {
          *out++ = cover == 0 ? T{} : weighs ? static_cast<T>(sample * cover) : sample;
        }
        pixel += colours + 1;
      }
    });
  }

  // A pixel that ends up hidden keeps its own colour.
  template <class T>
  void unweigh(const Array& colour, const Array& alpha, const View& pixels) const {
    const int64_t colours = picture_->colours;
    const double to_cover = rule_.kind == Kind::blur ? picture_->opaque : 1;
    const bool weighs = weighs_colours();
    const bool hides_colours = picture_->alpha == io::Alpha::straight;
    for_each_row(alpha, [&](int64_t page, int64_t y, int64_t first, int64_t count) {
      T* pixel =
          static_cast<T*>(pixels.data) + (page * pixels.strides[0]) + (y * pixels.strides[1]);
      const T* filtered = static_cast<T*>(colour.data) + (first * colours);
      for (const T cover : std::span(static_cast<T*>(alpha.data) + first, count)) {
        for (int64_t channel = 0; channel < colours && (cover != 0 || !hides_colours); ++channel) {
          pixel[channel] = weighs ? static_cast<T>(filtered[channel] / cover) : filtered[channel];
        }
        pixel[colours] = static_cast<T>(static_cast<double>(cover) * to_cover);
        pixel += colours + 1;
        filtered += colours;
      }
    });
  }

  const io::Picture* picture_;
  StencilOptions options_;
  AlphaRule rule_;
  const Filtering* filter_;
  int threads_;
  int64_t halo_ = 0;
};

}  // namespace

AlphaRule alpha_rule(const Array& weights, const StencilOptions& options) {
  const std::span<const double> all = weights.elements<double>();
  const double sum = std::accumulate(all.begin(), all.end(), 0.0);
  const bool has_one_sign =
      std::ranges::all_of(all, [&](double weight) { return weight * sum >= 0; });
  const int64_t reach = weights.rank < 2 ? 0 : weights.shape[weights.rank - 2] - 1;
  if (std::ssize(all) - std::ranges::count(all, 0) == 1 &&
      only_moves(sum, weights.size(), options)) {
    return {Kind::move, sum, reach};
  }
  const bool blurs = has_one_sign && std::isnormal(sum) && weights.size() > 1;
  return {blurs ? Kind::blur : Kind::keep, sum, reach};
}

AlphaRule alpha_rule(Filter filter, const StencilOptions& options) {
  const bool is_gaussian = filter.kind == HALATION_FILTER_GAUSSIAN;
  const auto reach = static_cast<int64_t>(is_gaussian ? std::floor((4 * filter.parameter) + 0.5)
                                                      : filter.parameter / 2);
  const bool blurs =
      is_gaussian || filter.kind == HALATION_FILTER_BOX || filter.kind == HALATION_FILTER_BINOMIAL;
  const bool orders = filter.kind == HALATION_FILTER_MEDIAN ||
                      filter.kind == HALATION_FILTER_ERODE || filter.kind == HALATION_FILTER_DILATE;
  if (reach == 0 || (!blurs && !orders)) {
    return {(blurs || orders) && only_moves(1, 1, options) ? Kind::move : Kind::keep, 1, 0};
  }
  return {blurs ? Kind::blur : Kind::order, 1, reach};
}

void filter_with_alpha(const Array& input, const Array& output, const StencilOptions& options,
                       const AlphaRule& rule, const Filtering& filter, int threads) {
  const io::Picture& picture = *input.picture;
  if (rule.kind == Kind::move || rule.kind == Kind::keep || options.steps == 0 ||
      is_opaque(input, picture.opaque)) {
    filter(input, output, options);
    if (rule.kind != Kind::move) copy(alpha_of(input), alpha_of(output));
    return;
  }
  // The steps alternate between two arrays, and end in the output.
  const Array spare = options.steps > 1 ? Array(output.element_type(), output.extents()) : output;
  const BandFilter bands(picture, options, rule, filter, threads);
  Array source = input;
  for (int64_t left = options.steps; left > 0; --left) {
    const Array& target = left % 2 == 1 ? output : spare;
    bands.run(with_pages(source), with_pages(target));
    source = target;
  }
}

}  // namespace halation::apps
