#include "generators/linalg/epilogue.h"

#include "generators/common/float_bits.h"
#include "generators/common/rounding.h"

namespace halation::generators::linalg {

using namespace Halide;

namespace {

struct Complex {
  Expr real, imaginary;
};

Expr is_zero(const Expr& value) {
  return magnitude_bits(value) == 0;
}

// A real factor scales each part alone, so that it makes no NaN of an infinity.
Complex times(const Complex& factor, const Complex& value) {
  const auto unless_real = [&](const Expr& scaled, const Expr& crossed) {
    return select(is_zero(factor.imaginary), scaled, scaled + crossed);
  };
  return {unless_real(factor.real * value.real, factor.imaginary * value.imaginary * Expr(-1.0)),
          unless_real(factor.real * value.imaginary, factor.imaginary * value.real)};
}

// An integer that may pass 64 bits: its low ones, and about how large it is.
struct Wide {
  Expr low_bits, estimate;
};

Wide widened(const Expr& integer) {
  return {reinterpret<uint64_t>(integer), cast<double>(integer)};
}

Wide joined_halves(const Expr& low, const Expr& crossed, const Expr& high) {
  // With the carries moved up, the estimate has no terms that cancel.
  const Expr middle = crossed + (low >> 16);
  const Expr upper = high + (middle >> 16);
  const Expr lower = ((middle & 0xffff) << 16) | (low & 0xffff);
  return {(reinterpret<uint64_t>(upper) << 32) | reinterpret<uint64_t>(lower),
          cast<double>(upper) * Expr(0x1p32) + cast<double>(lower)};
}

// Exact and saturated, where both factors are whole numbers of up to 32 bits.
Expr scaled_integer(const Expr& alpha, const Wide& product, const Expr& beta, const Wide& addend) {
  const auto whole = [](const Expr& factor) {
    return cast<int64_t>(clamp(factor, Expr(-0x1p32), Expr(0x1p32)));
  };
  const auto is_whole = [&](const Expr& factor) {
    return !has_nan_bits(factor) && cast<double>(whole(factor)) == factor;
  };
  const Expr estimate = alpha * product.estimate + beta * addend.estimate;
  const Expr wrapped = reinterpret<int64_t>(reinterpret<uint64_t>(whole(alpha)) * product.low_bits +
                                            reinterpret<uint64_t>(whole(beta)) * addend.low_bits);
  return select(!is_whole(alpha) || !is_whole(beta), store_as(Int(64), estimate),
                abs(estimate - cast<double>(wrapped)) < Expr(0x1p63), wrapped, estimate > 0,
                Int(64).max(), Int(64).min());
}

}  // namespace

Epilogue epilogue(Planes planes, const EpilogueInputs& in) {
  Epilogue f;
  const std::vector<Var> at{f.x, f.y, f.batch};
  const Type type = in.addend.type();
  const int count = planes == Planes::complex || planes == Planes::halves ? 4 : 1;
  const Type wide = type.with_bits(64);

  const Expr pitch = in.products.dim(3).extent() / count;
  f.k_block = RDom(0, in.k_blocks, "k_block");
  f.total(at) = Tuple(std::vector<Expr>(count, cast(wide, 0)));
  const auto total = [&](int plane) { return count == 1 ? Expr(f.total(at)) : f.total(at)[plane]; };
  std::vector<Expr> sums(count);
  for (int plane = 0; plane < count; ++plane) {
    sums[plane] =
        total(plane) + cast(wide, in.products(f.x, f.y, f.batch, plane * pitch + f.k_block));
  }
  f.total(at) = Tuple(sums);

  f.factor(f.part) =
      select(select(f.part < 2, in.alpha_is_stored, in.beta_is_stored), in.stored(f.part),
             mux(f.part, std::vector(in.factors.begin(), in.factors.end())));
  const Complex alpha{f.factor(0), f.factor(1)};
  const Complex beta{f.factor(2), f.factor(3)};
  const Expr adds = in.has_addend && !(is_zero(beta.real) && is_zero(beta.imaginary));

  if (planes == Planes::complex) {
    const Expr left_sign = select(in.conjugate_left, Expr(-1.0), Expr(1.0));
    const Expr right_sign = select(in.conjugate_right, Expr(-1.0), Expr(1.0));
    const Complex product = times(alpha, {total(0) - left_sign * right_sign * total(3),
                                          right_sign * total(1) + left_sign * total(2)});
    const Complex addend = times(beta, {cast(wide, in.addend(0, f.x, f.y, f.batch)),
                                        cast(wide, in.addend(1, f.x, f.y, f.batch))});
    const auto sum = [&](const Expr& first, const Expr& second) {
      return cast(type, select(adds, first + second, first));
    };
    const std::vector<Var> part_at{f.part, f.x, f.y, f.batch};
    f.value(part_at) =
        mux(f.part, {sum(product.real, addend.real), sum(product.imaginary, addend.imaginary)});
    f.output(part_at) = f.value(part_at);
    f.output.bound(f.part, 0, 2);
    return f;
  }

  if (planes == Planes::real) {
    const Expr product = alpha.real * total(0);
    f.value(at) =
        cast(type, select(adds, product + beta.real * cast(wide, in.addend(at)), product));
  } else {
    const Wide product = planes == Planes::integer
                             ? widened(total(0))
                             : joined_halves(total(0), total(1) + total(2), total(3));
    const Expr scaled = scaled_integer(alpha.real, product, select(adds, beta.real, Expr(0.0)),
                                       widened(in.addend(at)));
    if (planes == Planes::integer) f.is_plain = in.is_plain;
    f.value(at) = f.is_plain.defined() ? select(f.is_plain, total(0), scaled) : scaled;
  }
  f.output(at) = f.value(at);
  return f;
}

}  // namespace halation::generators::linalg
