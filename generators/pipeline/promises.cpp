#include "generators/pipeline/promises.h"

#include "halation/pipeline.h"

namespace halation::generators::pipeline {

using namespace Halide;
using Internal::Call;

namespace {

constexpr const char* cover = "halation_hidden";

class Uncover : public Internal::IRMutator {
 protected:
  using IRMutator::visit;

  Expr visit(const Call* call) override {
    return call->name == cover ? mutate(call->args[0]) : IRMutator::visit(call);
  }
};

}  // namespace

Expr promised(const Expr& value, const compiler::Range& range) {
  const auto end = [](compiler::Wide number) {
    return static_cast<int>(std::clamp<compiler::Wide>(number, -HALATION_PIPELINE_MAX_EXTENT,
                                                       HALATION_PIPELINE_MAX_EXTENT));
  };
  const Expr hidden = Call::make(Int(32), cover, {cast<int32_t>(value)}, Call::PureExtern);
  return unsafe_promise_clamped(hidden, end(range.low), end(range.high));
}

void keep_promises(Pipeline pipeline) {
  pipeline.add_custom_lowering_pass(new Uncover);
}

}  // namespace halation::generators::pipeline
