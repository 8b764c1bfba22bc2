#include "runtime/stencil/cover.h"

#include "contract/rounding.h"
#include "runtime/core/error.h"
#include "runtime/stencil/filters.h"

namespace halation::detail::stencil {
namespace {

using Options = halation_stencil_options;

bool has_one_sign(const Window& window) {
  return window.op != WindowOp::gradient &&
         std::ranges::all_of(window.factors(), [](const Taps* factor) {
           return std::ranges::all_of(*factor, [&](const Tap& tap) {
             return (tap.weight < 0) == (factor->front().weight < 0);
           });
         });
}

double full_scale(double given, int type, const char* name) {
  if (!(given >= 0 && std::isfinite(given)))
    refuse(name, " is ", given, "; give a positive number, or 0");
  if (given > 0 || is_float(type)) return given > 0 ? given : 1;
  return contract::stored_value(contract::stored_bits(INFINITY, type), type);
}

std::optional<Cover> cover_of_alpha(const Window& window, Types types, const ImageLayout& layout,
                                    const Border& border, const Options& options) {
  using enum contract::stencil::CoverRule;
  Cover cover{difference, full_scale(options.opaque, types.input, "options.opaque"),
              full_scale(options.output_opaque, types.output, "options.output_opaque")};
  const bool is_straight = options.alpha == HALATION_ALPHA_STRAIGHT;
  const bool is_single = window.tap_count() == window.factors().size() && !window.is_zero();
  if (window.then == Then::difference) return cover;
  if (window.op == WindowOp::gradient) {
    cover.rule = gradient;
    for (const int kind : {HALATION_FILTER_SOBEL_X, HALATION_FILTER_SOBEL_Y})
      cover.derivatives.push_back(
          make_window(filter_weights(spec_of(kind, 0), 2), options, layout));
  } else if (is_single && window.sum() == window.divisor) {
    const bool fills = border.has(HALATION_BORDER_INTERIOR) ||
                       (border.has(HALATION_BORDER_CONSTANT) && window.halo.furthest() > 0);
    if (!fills && cover.opaque == cover.output_opaque) return std::nullopt;
    cover.rule = move;
  } else if (window.op != WindowOp::sum) {
    cover.rule = is_straight ? straight_order : premultiplied;
  } else if (!is_single && !window.is_zero() && has_one_sign(window)) {
    cover.rule = is_straight ? straight_blur : premultiplied;
  }
  return cover;
}

}  // namespace

std::optional<Cover> cover_for(Window& window, Types types, const ImageLayout& layout,
                               const Border& border, const Options& options) {
  if (options.nan_rule != HALATION_NAN_PROPAGATE && options.nan_rule != HALATION_NAN_SKIP)
    refuse("options.nan_rule is ", options.nan_rule, ", which is no halation_nan_rule");
  if (options.alpha < HALATION_ALPHA_NONE || options.alpha > HALATION_ALPHA_PREMULTIPLIED)
    refuse("options.alpha is ", options.alpha, ", which is no halation_alpha");
  const bool skips = options.nan_rule == HALATION_NAN_SKIP;
  if (skips && options.alpha != HALATION_ALPHA_NONE)
    refuse("NaN cannot be skipped in a picture with alpha; give such pixels an alpha of 0");
  if (options.alpha != HALATION_ALPHA_NONE)
    return cover_of_alpha(window, types, layout, border, options);
  if (skips && !has_one_sign(window))
    refuse("weights of both signs cannot skip NaN, since what is left of them would not cancel");
  window.skips_nan = skips && is_float(types.input) && !window.is_zero();
  return std::nullopt;
}

}  // namespace halation::detail::stencil
