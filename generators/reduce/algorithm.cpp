#include "generators/reduce/algorithm.h"

#include "generators/common/rounding.h"

namespace halation {

using namespace Halide;

Sum sum(const ImageParam& input, const Expr& divisor, Type result) {
  const Type accumulator = result.is_float() ? result : Int(32);
  Sum s;
  s.input = input;
  s.r = RDom(0, input.dim(3).extent(), "r");
  s.total(s.x, s.y, s.z) = cast(accumulator, 0);
  s.total(s.x, s.y, s.z) += cast(accumulator, input(s.x, s.y, s.z, s.r));

  // i64 is the type of a plain sum, which has no divisor.
  const Expr total = s.total(s.x, s.y, s.z);
  s.output(s.x, s.y, s.z) = result == Int(64)
                                ? cast(result, total)
                                : divide_and_store(result, total, cast(accumulator, divisor));
  return s;
}

}  // namespace halation
