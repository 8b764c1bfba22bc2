#include "generators/stencil/separable.h"

#include "contract/types.h"
#include "generators/common/borders.h"

namespace halation::generators::stencil {

using namespace Halide;

namespace {

// Of a thread's number by the channels, as a multiplication. A GPU has no division.
std::pair<Expr, Expr> divided(const Expr& index, const Expr& by) {
  constexpr int bits = 16;
  const Expr quotient = (index * (((1 << bits) + by - 1) / by)) >> bits;
  return {quotient, index - quotient * by};
}

// The pixels that a block reads of each channel.
Expr line_length(const SeparableWindow& window) {
  return window.span / window.pixel_stride + window.width - 1;
}

void filter_columns(Separable& s, const ImageParam& input, const SeparableWindow& window,
                    const Border& border, int threads, int strip) {
  const auto takes_fill = [&](int axis, const Expr& index, const Expr& extent) {
    return border.modes[axis] == int{HALATION_BORDER_CONSTANT} && !is_below(index, extent);
  };
  const Expr pixels = input.width() / window.pixel_stride;
  const auto [own_pixel, channel] = divided(s.thread, window.pixel_stride);
  const Expr pixel = s.block * (window.span / window.pixel_stride) + own_pixel + window.left;
  const Expr x = once_past_index(pixel, pixels, border.modes[0]) * window.pixel_stride + channel;
  const Expr first_row = s.band * strip + window.top;
  const Expr is_plain = !takes_fill(0, pixel, pixels) && first_row >= 0 &&
                        first_row + strip + window.height - 1 <= input.height();

  const Expr count = line_length(window) * window.pixel_stride;
  const Expr is_used = is_below(s.thread, count);
  RDom& all = s.over_line = RDom(0, strip, 0, threads, "column");
  all.where(is_below(all.y, count));
  Strip& down = s.strips.emplace_back("down", std::vector{s.plane, s.thread, s.block, s.band, s.z},
                                      strip, window.start);
  const auto load = [&](const Expr& element) {
    std::vector<Expr> planes(window.loads.size());
    std::ranges::transform(window.loads, planes.begin(),
                           [&](const Read& part) { return part(element); });
    return mux(s.plane, planes);
  };
  const Read plain = [&](const Expr& step) {
    return load(read_in_range(input, {x, first_row + step, s.z}));
  };
  const Read continued = [&](const Expr& step) {
    const Expr y = first_row + step;
    return load(select(
        takes_fill(0, pixel, pixels) || takes_fill(1, y, input.height()), border.fill,
        read_in_range(input, {x, once_past_index(y, input.height(), border.modes[1]), s.z})));
  };
  window.along(down, 1, plain, is_used && is_plain);
  window.along(down, 1, continued, is_used && !is_plain);

  // The channels lie apart, so that a row's taps are at fixed distances.
  const auto [place, own_channel] = divided(all.y, window.pixel_stride);
  s.line(s.row, s.thread, s.plane, s.block, s.band, s.z) = undef(window.start.type());
  s.line(all.x, below(own_channel * line_length(window) + place, threads), s.plane, s.block, s.band,
         s.z) = window.between(down.values(s.plane, all.y, s.block, s.band, s.z, all.x));
}

}  // namespace

Separable separable(const ImageParam& input, const SeparableWindow& window, const Border& border,
                    int threads, int strip) {
  Separable s;
  filter_columns(s, input, window, border, threads, strip);
  const int planes = static_cast<int>(window.loads.size());
  s.line.bound(s.row, 0, strip).bound(s.thread, 0, threads).bound(s.plane, 0, planes);

  const Expr& channels = window.pixel_stride;
  const auto [place, channel] = divided(s.group, channels);
  const Expr first = channel * line_length(window) + place * strip;
  Strip& across = s.strips.emplace_back(
      "across", std::vector{s.plane, s.row, s.group, s.block, s.band, s.z}, strip, window.start);
  const Read read = [&](const Expr& step) -> Expr {
    return s.line(s.row, below(first + step, threads), s.plane, s.block, s.band, s.z);
  };
  window.along(across, 0, read, s.group * strip < window.span);
  std::vector<Expr> values(planes);
  for (int plane = 0; plane < planes; ++plane) {
    values[plane] = across.values(plane, s.row, s.group, s.block, s.band, s.z, s.step);
  }
  const std::vector<Var> at{s.row, s.step, s.group, s.block, s.band, s.z};
  s.found(at) = planes == 1 ? values[0] : window.store(values);
  s.tile(at) = s.found(at);
  for (Func outputs : {s.found, s.tile}) {
    outputs.bound(s.row, 0, strip).bound(s.step, 0, strip).bound(s.group, 0, threads / strip);
  }

  s.output(s.x, s.y, s.z) = undef(window.store(values).type());
  const Expr width = extent_of(s.output, 0);
  const Expr height = extent_of(s.output, 1);
  RDom& out = s.over_output = RDom(0, strip, 0, threads, 0, groups_in(width, window.span), 0,
                                   groups_in(height, strip), "output");
  const Expr x = out[2] * window.span + out[1];
  const Expr y = out[3] * strip + out[0];
  out.where(out[1] < window.span && x < width);
  out.where(y < height);
  const auto [pixel, own_channel] = divided(out[1], channels);
  const Expr found =
      s.tile(out[0], pixel % strip, below(pixel / strip * channels + own_channel, threads / strip),
             out[2], out[3], s.z);
  s.output(below(x, width), below(y, height), s.z) =
      values.size() == 1 ? window.store({found}) : found;
  return s;
}

}  // namespace halation::generators::stencil
