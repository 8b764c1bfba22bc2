#include "contract/reduce.h"
#include "generators/common/layout.h"
#include "generators/reduce/schedule.h"

namespace halation {
namespace {

using namespace Halide;

// Four scalars of 16 bits, from the lowest up.
Reciprocal unpacked(const Expr& word) {
  const auto part = [&](int index) { return cast<uint16_t>(word >> (16 * index)); };
  return {part(0), part(1), part(2), part(3)};
}

class FoldGenerator : public Generator<FoldGenerator> {
 public:
  GeneratorParam<FoldKind> fold{"fold",
                                FoldKind::sum,
                                {{"sum", FoldKind::sum},
                                 {"scaled_sum", FoldKind::scaled_sum},
                                 {"product", FoldKind::product},
                                 {"integer_sum", FoldKind::integer_sum},
                                 {"integer_product", FoldKind::integer_product},
                                 {"extreme", FoldKind::extreme},
                                 {"pick_by_position", FoldKind::pick_by_position},
                                 {"pick_by_index", FoldKind::pick_by_index},
                                 {"locate", FoldKind::locate}}};
  GeneratorParam<FoldLayout> layout{"layout",
                                    FoldLayout::across,
                                    {{"across", FoldLayout::across},
                                     {"along", FoldLayout::along},
                                     {"short_rows", FoldLayout::short_rows}}};
  Input<int> flags{"flags"};
  Input<double> divisor{"divisor"};
  Input<double> alpha{"alpha"};
  Input<uint64_t> reciprocal{"reciprocal"};
  Input<int64_t> first_index{"first_index"};
  Input<int64_t> index_step{"index_step"};
  Input<int> team_bits{"team_bits"};
  Input<int[4]> extents{"extents"};
  Input<int[4]> strides{"strides"};
  Input<Buffer<void, 1>> input{"input"};
  Input<Buffer<int64_t, 1>[contract::reduce::max_words - 1]> carried { "carried" };
  Output<Buffer<void, 3>> output{"output"};

  void generate() {
    const FoldSettings settings{flags,       divisor,   alpha, unpacked(reciprocal),
                                first_index, index_step};
    const auto axis = [&](int index) { return InputAxis{extents[index], strides[index]}; };
    Reduction algorithm{
        input,   axis(0), axis(1),   axis(2),
        axis(3), flags,   team_bits, make_fold(fold, input.type(), output.types()[0], settings)};
    std::vector<ImageParam> carried_words;
    for (size_t word = 0; word < carried.size(); ++word) {
      require_dense_rows(carried_words.emplace_back(carried[word]));
    }
    define_terms(algorithm, element_type(fold, input.type()), carried_words);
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
    if (!get_target().has_gpu_feature()) schedule_prefetches(get_pipeline(), FoldLayout::across);
  }
};

class FinishGenerator : public Generator<FinishGenerator> {
 public:
  Input<int> state{"state"};
  Input<int> result{"result"};
  Input<int> flags{"flags"};
  Input<double> divisor{"divisor"};
  Input<double> alpha{"alpha"};
  Input<double> beta{"beta"};
  Input<Buffer<int64_t, 1>[contract::reduce::max_words]> words { "words" };
  Input<Buffer<int64_t, 1>> previous{"previous"};
  Output<Buffer<int64_t, 1>> output{"output"};

  void generate() {
    std::vector<ImageParam> buffers;
    for (size_t word = 0; word < words.size(); ++word) {
      require_dense_rows(buffers.emplace_back(words[word]));
    }
    FinishReduction algorithm =
        finish_reduction(buffers, previous, {state, result, flags, divisor, alpha, beta});
    output = algorithm.output;
    require_dense_rows(previous);
    require_dense_rows(output);
    schedule(algorithm, get_target());
  }
};

}  // namespace
}  // namespace halation

HALIDE_REGISTER_GENERATOR(halation::FoldGenerator, fold)
HALIDE_REGISTER_GENERATOR(halation::GreyGenerator, grey)
HALIDE_REGISTER_GENERATOR(halation::FinishGenerator, finish)
