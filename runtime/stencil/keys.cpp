#include "runtime/stencil/keys.h"

namespace halation::detail::stencil {
namespace {

int kernel_type_of(int type) {
  switch (halation_type_size(type)) {
    case 1: return HALATION_U8;
    case 2: return is_float(type) ? HALATION_F16 : HALATION_U16;
    case 4: return HALATION_F32;
    default: return HALATION_F64;
  }
}

}  // namespace

Keys::Keys(int element, const Window& window)
    : type(element), kernel_type(kernel_type_of(element)) {
  const contract::TypeInfo info = contract::type_info(type);
  const uint64_t sign = uint64_t{1} << ((8 * info.size) - 1);
  // Keys have a sign, but for bytes.
  if (info.is_signed == (info.size == 1)) flip = sign;
  if (window.op == WindowOp::minimum) flip = ~flip;
  last_number = sign - 1;
  if (!is_float(type)) return;
  magnitude = sign - 1;
  // So many NaNs lie beyond each infinity. Adding wraps those of one end round to the other.
  const uint64_t nans = (uint64_t{1} << (info.digits - 1)) - 1;
  rotation = window.skips_nan && window.op != WindowOp::rank ? nans : -nans;
  last_number -= 2 * nans;
}

}  // namespace halation::detail::stencil
