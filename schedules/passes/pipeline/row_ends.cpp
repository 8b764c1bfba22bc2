#include "schedules/passes/pipeline/row_ends.h"

#include "generators/common/intrinsics.h"
#include "generators/pipeline/intrinsics.h"
#include "schedules/passes/pipeline/known_names.h"

namespace halation::generators::pipeline {
namespace {

using namespace Halide;
using namespace Halide::Internal;

constexpr const char* marker = "halation_shifted";

Expr first_lane(const Expr& value) {
  return value.type().is_scalar() ? value : simplify(Shuffle::make_extract_element(value, 0));
}

Expr moved(const Load& load, const Expr& by) {
  const Type type = load.index.type();
  const Expr index = load.index + cast(by.type().is_scalar() ? type.element_of() : type, by);
  return Load::make(load.type, load.name, simplify(index), load.image, load.param, load.predicate,
                    ModulusRemainder());
}

// Of a vector at that end of its row. Under wrap, the vector at the other end comes after it.
std::vector<int> lanes_at_end(int lanes, int offset, halation_border mode) {
  const int gap = mode == HALATION_BORDER_SYMMETRIC ? 1 : 0;
  std::vector<int> all;
  for (int lane = offset; lane < lanes + offset; ++lane) {
    const int mirrored = lane < 0 ? -gap - lane : (2 * lanes) - 2 + gap - lane;
    const int outside = mode == HALATION_BORDER_WRAP   ? lanes + ((lane + lanes) % lanes)
                        : mode == HALATION_BORDER_EDGE ? std::clamp(lane, 0, lanes - 1)
                                                       : mirrored;
    all.push_back(lane >= 0 && lane < lanes ? lane : outside);
  }
  return all;
}

class Shifts : public KnownNames {
 protected:
  using KnownNames::visit;

  Expr visit(const Call* call) override {
    if (call->name != marker) return IRMutator::visit(call);
    const auto* const name = call->args[0].as<Variable>();
    const Expr own = name != nullptr ? values.get(name->name) : call->args[0];
    const auto* const load = own.as<Load>();
    const auto* const run = load != nullptr ? load->index.as<Ramp>() : nullptr;
    if (run == nullptr || !is_const_one(run->stride))
      throw std::runtime_error("what is shifted is no load of a whole vector");
    const auto number = [&](int argument) {
      return static_cast<int>(as_const_int(first_lane(call->args[argument])).value_or(0));
    };
    const int offset = number(1), lanes = call->type.lanes();
    if (call->args.size() == 2) return moved(*load, offset);

    const auto mode = static_cast<halation_border>(number(2));
    const Expr first = first_lane(call->args[3]), last = first_lane(call->args[4]) - lanes;
    const Expr is_inside = first + offset >= 0 && first + offset <= last;
    Expr anywhere = branch(is_inside, moved(*load, offset),
                           moved(*load, mutate(call->args[5]) - call->args[3]));
    if (std::abs(offset) >= lanes) return anywhere;
    std::vector<Expr> ends{own};
    if (mode == HALATION_BORDER_WRAP) ends.push_back(moved(*load, offset < 0 ? last : -last));
    return branch(first == (offset < 0 ? 0 : last),
                  Shuffle::make(ends, lanes_at_end(lanes, offset, mode)), anywhere);
  }
};

}  // namespace

Expr shifted(const Expr& load, int offset) {
  return library_call(marker, {load, offset});
}

Expr shifted_at_end(const Expr& load, int offset, halation_border mode, const Expr& column,
                    const Expr& extent, const Expr& source) {
  return library_call(marker, {load, offset, static_cast<int>(mode), column, extent, source});
}

void shift_loads(Pipeline pipeline) {
  pipeline.add_custom_lowering_pass(new Shifts);
}

}  // namespace halation::generators::pipeline
