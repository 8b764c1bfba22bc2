#include "contract/kernels.h"
#include "contract/reduce.h"
#include "generators/common/float_bits.h"
#include "generators/common/layout.h"
#include "generators/reduce/schedule.h"
#include "schedules/tuning/reduce.h"

namespace halation::generators::reduce {
namespace {

namespace tuned = tuning::reduce;

using namespace Halide;

enum class Layout {
  outer,       // lanes take neighbouring outputs
  inner,       // lanes share one output
  short_rows,  // on the CPU, as outer, for dense rows too short for an inner reduction
  // On a GPU, for narrow elements that lie in aligned words.
  outer_words,   // as outer, with words along the reduced axis
  inner_words,   // as inner, likewise
  across_words,  // as outer, with words of neighbouring outputs
};

// Four scalars of 16 bits, from the lowest up.
Reciprocal unpacked(const Expr& field) {
  const auto part = [&](int index) { return cast<uint16_t>(field >> (16 * index)); };
  return {part(0), part(1), part(2), part(3)};
}

class ReductionGenerator : public Generator<ReductionGenerator> {
 public:
  GeneratorParam<AccumulatorKind> accumulator{
      "accumulator",
      AccumulatorKind::sum,
      {{"sum", AccumulatorKind::sum},
       {"whole_sum", AccumulatorKind::whole_sum},
       {"moments", AccumulatorKind::moments},
       {"joined_moments", AccumulatorKind::joined_moments},
       {"variance", AccumulatorKind::variance},
       {"scaled_sum", AccumulatorKind::scaled_sum},
       {"product", AccumulatorKind::product},
       {"integer_sum", AccumulatorKind::integer_sum},
       {"integer_product", AccumulatorKind::integer_product},
       {"extreme", AccumulatorKind::extreme},
       {"argmax_by_position", AccumulatorKind::argmax_by_position},
       {"argmax_by_index", AccumulatorKind::argmax_by_index},
       {"locate", AccumulatorKind::locate}}};
  GeneratorParam<Layout> layout{"layout",
                                Layout::outer,
                                {{"outer", Layout::outer},
                                 {"inner", Layout::inner},
                                 {"short_rows", Layout::short_rows},
                                 {"outer_words", Layout::outer_words},
                                 {"inner_words", Layout::inner_words},
                                 {"across_words", Layout::across_words}}};
  GeneratorParam<Type> element{"element", Float(32)};
  Input<int> flags{"flags"};
  Input<double> divisor{"divisor"};
  Input<double> alpha{"alpha"};
  Input<uint64_t> reciprocal{"reciprocal"};
  Input<int64_t> first_index{"first_index"};
  Input<int64_t> index_stride{"index_stride"};
  Input<int> group_bits{"group_bits"};
  Input<int[4]> extents{"extents"};
  Input<int[4]> strides{"strides"};
  Input<Buffer<void, 1>> input{"input"};
  Input<Buffer<int64_t, 1>[contract::reduce::max_fields - 1]> carried { "carried" };
  Output<Buffer<void, 3>> output{"output"};

  void generate() {
    const bool has_runs =
        layout.value() == Layout::outer_words || layout.value() == Layout::inner_words;
    const Expr length = extents[3] * (has_runs ? input.type().bits() / element.value().bits() : 1);
    const Settings settings{flags,       divisor,      alpha,  unpacked(reciprocal),
                            first_index, index_stride, length, converts_halves(get_target())};
    const auto axis = [&](int index) { return InputAxis{extents[index], strides[index]}; };
    Reduction pass{input,
                   axis(0),
                   axis(1),
                   axis(2),
                   axis(3),
                   flags,
                   make_accumulator(accumulator, element, output.types()[0], settings),
                   element};
    std::vector<ImageParam> carried_fields;
    for (size_t field = 0; field < carried.size(); ++field) {
      require_dense_rows(carried_fields.emplace_back(carried[field]));
    }
    define_terms(pass, carried_fields);
    require_dense_rows(input);
    if (get_target().has_gpu_feature()) {
      define_for_cuda(pass);
    } else {
      define_for_cpu(pass);
    }
  }

 private:
  template <class Algorithm>
  Algorithm with_output(Algorithm algorithm) {
    output = algorithm.output;
    require_dense_rows(algorithm.output.output_buffers()[0]);
    return algorithm;
  }

  void define_for_cpu(const Reduction& pass) {
    if (layout.value() == Layout::outer) {
      InOrder algorithm = with_output(reduce_in_order(pass));
      schedule_cpu(algorithm, get_target(), get_pipeline());
    } else if (layout.value() == Layout::inner) {
      InLanes algorithm =
          with_output(reduce_in_lanes(pass, tuned::cpu::row_lanes(input.type().bytes())));
      schedule_cpu(algorithm, get_pipeline());
    } else {
      const int rows = std::min(natural_vector_size(input.type()), tuned::cpu::row_batch);
      InParts algorithm = with_output(reduce_in_parts(pass, contract::vec4, rows));
      require_extent_multiple(algorithm.output.output_buffers()[0], 0, rows);
      schedule_cpu(algorithm, get_pipeline());
    }
  }

  void define_for_cuda(const Reduction& pass) {
    constexpr TileShape shape{tuned::cuda::items, tuned::cuda::threads};
    if (layout.value() == Layout::across_words) {
      InWords algorithm = with_output(reduce_in_words(pass, tuned::cuda::across_unroll));
      require_extent_multiple(algorithm.output.output_buffers()[0], 0, pass.in_word());
      schedule_cuda(algorithm);
    } else if (layout.value() == Layout::outer || layout.value() == Layout::outer_words) {
      InTiles algorithm = with_output(reduce_in_tiles(pass, shape, tuned::cuda::outer_unroll));
      schedule_cuda(algorithm, accumulator);
    } else {
      InGroups algorithm =
          with_output(reduce_in_groups(pass, shape, group_bits, tuned::cuda::inner_unroll));
      schedule_cuda(algorithm, accumulator);
    }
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
    schedule(algorithm, get_target(), get_pipeline());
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
  Input<Buffer<int64_t, 1>[contract::reduce::max_fields]> fields { "fields" };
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

HALIDE_REGISTER_GENERATOR(halation::generators::reduce::ReductionGenerator, reduction)
HALIDE_REGISTER_GENERATOR(halation::generators::reduce::GreyGenerator, grey)
HALIDE_REGISTER_GENERATOR(halation::generators::reduce::EpilogueGenerator, epilogue)
