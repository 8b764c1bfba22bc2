#include "generators/stencil/cover.h"

#include "contract/stencil.h"
#include "generators/common/float_bits.h"
#include "generators/common/intrinsics.h"
#include "generators/common/rounding.h"

namespace halation::generators::stencil {

using namespace Halide;
using enum contract::stencil::CoverRule;

namespace {

Expr is(const Expr& rule, contract::stencil::CoverRule which) {
  return rule == static_cast<int>(which);
}

Expr takes_differences(const Expr& rule) {
  return is(rule, difference) || is(rule, gradient);
}

}  // namespace

Cover weigh(const ImageParam& pixels, const Weighing& how, Type plane) {
  Cover w;
  w.rule = how.rule;
  const Expr channels = pixels.dim(0).extent();
  const Expr zero = cast(plane, 0);
  const auto sample = [&](const Expr& channel) {
    return cast(plane, pixels(clamp(channel, 0, channels - 1), w.x, w.y, w.z));
  };
  Expr is_inside = always();
  for (int axis = 0; const Var& at : {w.x, w.y, w.z}) {
    const Range& range = how.inside[axis++];
    is_inside = is_inside && at >= range.min && at < range.min + range.extent;
  }
  const Expr value = sample(w.c);
  const Expr alpha = select(is_inside, sample(channels - 1), cast(plane, how.opaque));
  const Expr is_seen = alpha > zero;
  const Expr colour = select(is_seen || is(how.rule, move),
                             select(is(how.rule, straight_blur), value * alpha, value), zero);
  w.output(w.x, w.y, w.z, w.c) =
      select(w.c < channels - 1, colour, takes_differences(how.rule), cast(plane, is_seen), alpha);
  return w;
}

Cover unweigh(const ImageParam& first, const ImageParam& second, const ImageParam& own,
              const Unweighing& how) {
  Cover u;
  u.rule = how.rule;
  const Type type = how.sum.type();
  const Expr zero = cast(type, 0);
  const Expr last = own.dim(0).extent() - 1;
  const auto plane = [&](const ImageParam& planes, const Expr& index) {
    return cast(type, planes(u.x, u.y, u.z, clamp(index, 0, planes.dim(3).max())));
  };
  const Expr own_value = cast(type, own(u.c, u.x, u.y, u.z));
  const Expr own_alpha = cast(type, own(last, u.x, u.y, u.z));
  const Expr value = plane(first, u.c);
  const Expr alpha = plane(first, last);

  const Expr hides = is(how.rule, straight_blur) || is(how.rule, straight_order);
  const Expr mixed = select(hides && alpha == zero, own_value,
                            value / select(is(how.rule, straight_blur), alpha, how.sum) * how.gain);
  // A hidden neighbour stands in with the pixel's own colour.
  const auto slope = [&](const ImageParam& planes) {
    return plane(planes, u.c) + own_value * (how.sum - plane(planes, last));
  };
  const Expr a = slope(first);
  const Expr b = slope(second);
  const Expr differed =
      select(own_alpha > zero, select(is(how.rule, gradient), sqrt(a * a + b * b), a / how.gain),
             own_value);
  const Expr result =
      select(u.c < last, select(takes_differences(how.rule), differed, mixed),
             select(takes_differences(how.rule), own_alpha, alpha / how.sum) * how.alpha_gain);
  u.output(u.c, u.x, u.y, u.z) =
      own.type().is_float() ? result : store_number_as(own.type(), result);
  return u;
}

}  // namespace halation::generators::stencil
