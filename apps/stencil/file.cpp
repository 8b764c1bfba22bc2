#include "apps/stencil/file.h"

#include <algorithm>
#include <cmath>

#include "apps/io/nodata.h"
#include "apps/io/output_conversion.h"
#include "apps/stencil/axes.h"

namespace halation::apps {
namespace {

bool is_long(int type) {
  return type == HALATION_I64 || type == HALATION_U64;
}

bool is_opaque(const Array& image) {
  const auto step = static_cast<size_t>(image.strides[image.picture->axis('S')]);
  const size_t channels = image.picture->channels();
  return io::with_type(image.element_type(), [&]<class T>(T) {
    const std::span<const T> samples = image.elements<T>();
    const auto is_full = [opaque = image.picture->opaque](T alpha) {
      return static_cast<double>(alpha) == opaque;
    };
    for (size_t at = (channels - 1) * step; at < samples.size(); at += channels * step) {
      if (!std::ranges::all_of(samples.subspan(at, step), is_full)) return false;
    }
    return true;
  });
}

// The library skips NaN or weighs by alpha. Where a picture has both, what is hidden is a hole too.
void add_hidden(const Array& image, const Array& holes) {
  const int samples = image.picture->axis('S');
  const Array alpha = image.alpha().copied_as(HALATION_F64);
  for (int64_t colour = 0; colour < image.picture->colours; ++colour) {
    const Array band = holes.seen_as(holes.slice(samples, colour, 1));
    const Array own = band.copied_as(HALATION_U8);
    std::ranges::transform(
        own.elements<uint8_t>(), alpha.elements<double>(), own.elements<uint8_t>().begin(),
        [](uint8_t is_hole, double cover) { return is_hole != 0 || cover == 0; });
    copy(own, band);
  }
}

class FileFilter {
 public:
  FileFilter(const Filtering& filtering, Job& job)
      : filtering_(filtering), job_(job), input_(job.read()), extents_(input_.extents()) {}

  // Returns the result in the type that it was worked out in.
  Array run() {
    io::about(job_.input(), [&] {
      choose_axes();
      choose_types();
    });
    job_.require_fits(job_.destination(), type_, extents_, picture_);
    io::about(job_.input(), [&] { prepare_input(); });
    Array result(HALATION_U8, {0});
    job_.compute(
        [&](const Execution& on) { result = filtered(on); },
        window_.cost() * static_cast<double>(input_.size()) * static_cast<double>(options_.steps));
    if (clipped_ > 0) {
      job_.remark = job_.input() + ": " + std::to_string(clipped_) +
                    (clipped_ == 1 ? " sample was" : " samples were") + " clipped to " +
                    halation_type_name(type_) + "; --normalize or a wider --type keeps them";
    }
    Array shaped = result.seen_as(View(result.data, result.element_type(), extents_));
    shaped.picture = picture_;
    return shaped;
  }

  [[nodiscard]] halation_type type() const { return type_; }

 private:
  void choose_axes() {
    const Window& window = filtering_.window;
    const bool is_volume = filtering_.is_volume || window.min_axes == 3;
    if (std::holds_alternative<Array>(window.footprint) && is_volume && !filtering_.is_volume &&
        input_.picture) {
      fail("the footprint has 3 axes, and a picture 2; --volume filters a stack along Z too");
    }
    if ((input_.format == Format::csv || input_.rank == 0) && window.min_axes == 1 && !is_volume) {
      check_layout(filtering_.layout, input_);
      input_ = input_.as_vector().value_or(input_);
    }
    options_ = filtering_.options_for(is_volume ? 3 : std::clamp(input_.rank, 1, 2));
    window_ = window.over(static_cast<int>(options_.axes));
    axes_ = filtered_axes(input_, filtering_.layout, is_volume, is_pointwise(window_, options_));
    options_.channels = axes_.has_channels_last ? HALATION_CHANNELS_LAST : HALATION_CHANNELS_FIRST;
    if (input_.is_bool && is_image(job_.destination().format())) {
      input_ = io::with_bool_as_white(input_);
      if (options_.fill == 1) options_.fill = UINT8_MAX;
    }
    holes_ = io::holes_of(input_);
    if (holes_ && options_.fill == input_.picture->nodata) options_.fill = NAN;
  }

  // Without --type nothing is clipped in silence: a result has room for its values, or they are
  // worked out where they have, and counted.
  void choose_types() {
    const Flags& flags = job_.flags();
    StencilOptions of_values = options_;
    if (holes_ && std::isnan(options_.fill)) of_values.fill = 0;
    const Gain gain(window_, of_values);
    moves_ = gain.only_moves();
    // A copy of CSV keeps all 64 bits.
    const bool copies = moves_ && is_pointwise(window_, options_) && is_long(input_.type);
    const halation_type own =
        input_.format == Format::csv && !copies ? HALATION_F64 : input_.element_type();
    const bool is_picture = is_image(job_.destination().format());
    type_ = job_.result_type(is_picture || options_.steps == 0 ? own : gain.holding(own));
    working_type_ = type_;
    if (flags.normalize) {
      working_type_ = type_ =
          halation_type_size(own) <= 2 || own == HALATION_F32 ? HALATION_F32 : HALATION_F64;
    } else if (!flags.type && !is_long(type_) && (is_picture || options_.steps > 1)) {
      working_type_ = gain.holding(type_);
    }
    counts_clipped_ = working_type_ != type_;
    if (holes_ && type_ <= HALATION_I64) working_type_ = HALATION_F64;

    options_.nan_rule = filtering_.nan_rule.value_or(holes_ && !moves_ ? HALATION_NAN_SKIP
                                                                       : HALATION_NAN_PROPAGATE);
    if (holes_ && !filtering_.nan_rule && gain.has_both_signs()) {
      fail(
          "it has nodata, which weights of both signs cannot skip; --nan propagate makes nodata of "
          "each result that "
          "meets some");
    }
    picture_ = gain.is_one() ? axes_.picture : io::with_other_values(axes_.picture);
    if (!input_.has_alpha() || holes_ || copies || !axes_.has_channels_last) return;
    io::Picture picture = *picture_;
    options_.opaque = picture.opaque;
    if (!flags.normalize) picture.opaque = job_.opaque_in(type_, picture, job_.destination());
    options_.output_opaque = picture.opaque;
    picture_ = io::shared(picture);
    stays_opaque_ = is_opaque(input_);
    if (!stays_opaque_)
      options_.alpha = picture.alpha == io::Alpha::straight ? HALATION_ALPHA_STRAIGHT
                                                            : HALATION_ALPHA_PREMULTIPLIED;
  }

  void prepare_input() {
    if (holes_) {
      if (input_.has_alpha() && !moves_) add_hidden(input_, *holes_);
      input_ = io::with_nan_in(input_, *holes_);
    }
  }

  // No wider integer could count what an i64 would clip, so the values must leave it room.
  void require_room(const Array& values) const {
    if (!is_long(values.type) || !is_long(working_type_) || job_.flags().type) return;
    const Array all = values.as(HALATION_F64);
    if (all.size() == 0 || options_.steps == 0) return;
    const auto [least, most] = std::ranges::minmax(all.elements<double>());
    if (Gain(window_, options_).holds(working_type_, std::min(least, 0.0), std::max(most, 0.0)))
      return;
    fail("its values are so large that a result may pass ", halation_type_name(working_type_),
         "; --type f64 computes with floats, and --type ", halation_type_name(working_type_),
         " saturates");
  }

  void step(const Array& from, const Array& to, const StencilOptions& options,
            const Execution& on) const {
    std::visit(
        [&](const auto& form) {
          stencil(from.permuted(axes_.order), form, to.permuted(axes_.order), options, on);
        },
        window_.form);
    if (stays_opaque_) io::fill(to.alpha(), options.output_opaque);
    if (!holes_ || moves_) return;
    io::put_nan_in(to, *holes_);
    if (input_.has_alpha()) copy(input_.alpha(), to.alpha());
  }

  Array filtered(const Execution& on) {
    // The library takes all the steps, unless something must be done between them.
    const bool pauses = holes_ || counts_clipped_ || is_long(working_type_);
    StencilOptions options = options_;
    if (pauses) options.steps = std::min<int64_t>(options.steps, 1);
    clipped_ = 0;
    Array current = input_;
    for (int64_t left = options_.steps;;) {
      io::about(left == options_.steps ? job_.input() : "a step's result",
                [&] { require_room(current); });
      Array next(working_type_, input_.extents());
      next.picture = picture_;
      step(current, next, options, on);
      if (counts_clipped_) clipped_ += io::count_clipped(next, type_);
      left -= options.steps;
      if (left == 0) return next;
      current = holes_ ? next : next.as(type_);
      options.opaque = options.output_opaque;
    }
  }

  const Filtering& filtering_;
  Window window_ = filtering_.window;
  Job& job_;
  Array input_;
  Shape extents_;
  FilteredAxes axes_{};
  StencilOptions options_;
  std::optional<Array> holes_;
  io::SharedPicture picture_;
  halation_type type_ = HALATION_U8, working_type_ = HALATION_U8;
  bool moves_ = false, counts_clipped_ = false, stays_opaque_ = false;
  int64_t clipped_ = 0;
};

}  // namespace

void filter_file(const Filtering& filtering, Job& job) {
  // The input is freed before the result is written.
  auto [result, type] = [&] {
    FileFilter filter(filtering, job);
    Array filtered = filter.run();
    return std::pair(std::move(filtered), filter.type());
  }();
  job.write(std::move(result), type);
}

}  // namespace halation::apps
