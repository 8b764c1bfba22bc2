#include "contract/reduce.h"
#include "generators/common/layout.h"
#include "generators/reduce/schedule.h"

namespace halation::generators::reduce {
namespace {

using namespace Halide;

// Four scalars of 16 bits, from the lowest up.
Reciprocal unpacked(const Expr& field) {
  const auto part = [&](int index) { return cast<uint16_t>(field >> (16 * index)); };
  return {part(0), part(1), part(2), part(3)};
}

class ReductionGenerator : public Generator<ReductionGenerator> {
 public:
  GeneratorParam<AccumulatorKind> accumulator{
      "fold",
      AccumulatorKind::sum,
      {{"sum", AccumulatorKind::sum},
       {"scaled_sum", AccumulatorKind::scaled_sum},
       {"product", AccumulatorKind::product},
       {"integer_sum", AccumulatorKind::integer_sum},
       {"integer_product", AccumulatorKind::integer_product},
       {"extreme", AccumulatorKind::extreme},
       {"pick_by_position", AccumulatorKind::argmax_by_position},
       {"pick_by_index", AccumulatorKind::argmax_by_index},
       {"locate", AccumulatorKind::locate}}};
  GeneratorParam<Layout> layout{
      "layout",
      Layout::outer,
      {{"across", Layout::outer}, {"along", Layout::inner}, {"short_rows", Layout::short_rows}}};
  Input<int> flags{"flags"};
  Input<double> divisor{"divisor"};
  Input<double> alpha{"alpha"};
  Input<uint64_t> reciprocal{"reciprocal"};
  Input<int64_t> first_index{"first_index"};
  Input<int64_t> index_step{"index_step"};
  Input<int> group_bits{"team_bits"};
  Input<int[4]> extents{"extents"};
  Input<int[4]> strides{"strides"};
  Input<Buffer<void, 1>> input{"input"};
  Input<Buffer<int64_t, 1>[contract::reduce::max_fields - 1]> carried { "carried" };
  Output<Buffer<void, 3>> output{"output"};

  void generate() {
    const Settings settings{flags, divisor, alpha, unpacked(reciprocal), first_index, index_step};
    const auto axis = [&](int index) { return InputAxis{extents[index], strides[index]}; };
    Reduction algorithm{
        input,      axis(0),
        axis(1),    axis(2),
        axis(3),    flags,
        group_bits, make_accumulator(accumulator, input.type(), output.types()[0], settings)};
    std::vector<ImageParam> carried_fields;
    for (size_t field = 0; field < carried.size(); ++field) {
      require_dense_rows(carried_fields.emplace_back(carried[field]));
    }
    define_terms(algorithm, element_type(accumulator, input.type()), carried_fields);
    require_dense_rows(input);
    schedule(algorithm, get_target(), layout.value());
    output = algorithm.output;
    require_dense_rows(algorithm.output.output_buffers()[0]);
    if (!get_target().has_gpu_feature()) schedule_prefetches(get_pipeline(), layout);
  }
};

class GreyGenerator : public Generator<GreyGenerator> {
 public:
  Input<Buffer<uint32_t, 1>> input{"input"};
  Output<Buffer<uint32_t, 1>> output{"output"};

  void generate() {
    Grey algorithm = grey(input);
    output = algorithm.output;
    require_dense_rows(input);
    require_dense_rows(output);
    schedule(algorithm, get_target());
    if (!get_target().has_gpu_feature()) schedule_prefetches(get_pipeline(), Layout::outer);
  }
};

class EpilogueGenerator : public Generator<EpilogueGenerator> {
 public:
  Input<int> state{"state"};
  Input<int> result{"result"};
  Input<int> flags{"flags"};
  Input<double> divisor{"divisor"};
  Input<double> alpha{"alpha"};
  Input<double> beta{"beta"};
  Input<Buffer<int64_t, 1>[contract::reduce::max_fields]> fields { "words" };
  Input<Buffer<int64_t, 1>> previous{"previous"};
  Output<Buffer<int64_t, 1>> output{"output"};

  void generate() {
    std::vector<ImageParam> buffers;
    for (size_t field = 0; field < fields.size(); ++field) {
      require_dense_rows(buffers.emplace_back(fields[field]));
    }
    Epilogue algorithm = epilogue(buffers, previous, {state, result, flags, divisor, alpha, beta});
    output = algorithm.output;
    require_dense_rows(previous);
    require_dense_rows(output);
    schedule(algorithm, get_target());
  }
};

}  // namespace
}  // namespace halation::generators::reduce

HALIDE_REGISTER_GENERATOR(halation::generators::reduce::ReductionGenerator, accumulator)
HALIDE_REGISTER_GENERATOR(halation::generators::reduce::GreyGenerator, grey)
HALIDE_REGISTER_GENERATOR(halation::generators::reduce::EpilogueGenerator, finish)
