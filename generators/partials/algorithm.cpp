#include "generators/partials/algorithm.h"

#include "generators/common/reduction_ops.h"

namespace halation::generators::partials {

using namespace Halide;

Join join(const ImageParam& partials, const Expr& op, const Expr& slots, const Expr& groups) {
  Join j;
  const Expr width = partials.dim(0).extent();
  const Expr group = j.element / width % groups;
  j.item = RDom(0, (slots + groups - 1) / groups, "item");
  const Expr slot = group + j.item * groups;
  const Expr partial = partials(j.element % width, clamp(slot, 0, partials.dim(1).max()),
                                clamp(j.element / width / groups, 0, partials.dim(2).max()));

  const auto chosen = [&](const auto& formula) {
    return mux(op, {formula(HALATION_PROGRAM_SUM), formula(HALATION_PROGRAM_PRODUCT),
                    formula(HALATION_PROGRAM_MINIMUM), formula(HALATION_PROGRAM_MAXIMUM)});
  };
  j.joined(j.element) =
      chosen([&](halation_program_op each) { return identity(each, partials.type()); });
  const Expr so_far = j.joined(j.element);
  j.joined(j.element) = select(
      slot < slots,
      chosen([&](halation_program_op each) { return combine(each, so_far, partial); }), so_far);
  j.output(j.element) = j.joined(j.element);
  return j;
}

}  // namespace halation::generators::partials
