#include <algorithm>
#include <bit>

#include "contract/kernels.h"
#include "generators/common/float_bits.h"
#include "generators/common/layout.h"
#include "generators/linalg/gemm_schedule.h"
#include "generators/linalg/product_arguments.h"
#include "schedules/tuning/linalg.h"

namespace halation::generators::linalg {
namespace {

namespace tuned = tuning::linalg::gemm;

using namespace Halide;

tuned::Panels panels_of(const Target& target, Type type) {
  return target.has_gpu_feature() ? tuned::cuda::panels : tuned::cpu::panels(type.bytes());
}

// The same number, written so that a loop over it needs no tail.
Expr as_multiple(const Expr& extent, int factor) {
  return extent / factor * factor;
}

void require_panels(ImageParam packed, int width, int depth_multiple) {
  require_dense_rows(packed);
  packed.dim(0).set_extent(width).dim(1).set_stride(width);
  require_extent_multiple(packed, 1, depth_multiple);
  for (const int axis : {2, 3}) require_stride_multiple(packed, axis, width);
}

class GemmGenerator : public Generator<GemmGenerator> {
 public:
  GeneratorParam<Type> type{"type", Float(32)};
  GeneratorParam<Operands> operands{
      "operands",
      Operands::packed,
      {{"packed", Operands::packed}, {"direct", Operands::direct}, {"aligned", Operands::aligned}}};

  void configure() {
    const int rank = operands.value() == Operands::packed ? 4 : 3;
    arguments_.declare(*this, {type, rank}, {type, rank}, {type, 3});
    output_ = add_output<Buffer<>>("output", type, 3);
  }

  void generate() {
    Gemm algorithm = operands.value() == Operands::packed ? of_panels() : of_matrices();
    *output_ = algorithm.output;
    for (const OutputImageParam& buffer :
         {OutputImageParam(algorithm.addend), OutputImageParam(*output_)}) {
      require_dense_rows(buffer);
      if (operands.value() == Operands::aligned) require_aligned_rows(buffer, contract::vec4);
    }
    if (get_target().has_gpu_feature()) {
      schedule_cuda(algorithm, operands, get_pipeline());
    } else {
      schedule_cpu(algorithm, get_target());
    }
  }

 private:
  Gemm of_panels() {
    const tuned::Panels panels = panels_of(get_target(), type);
    require_panels(*arguments_.left, panels.left_width, panels.depth_multiple);
    require_panels(*arguments_.right, panels.right_width, panels.depth_multiple);
    return packed_gemm(*arguments_.left, panels.left_width, *arguments_.right, panels.right_width,
                       as_multiple(arguments_.left->height(), panels.depth_multiple),
                       *arguments_.addend, arguments_.scaling());
  }

  Gemm of_matrices() {
    const ImageParam left = *arguments_.left;
    const ImageParam right = *arguments_.right;
    const bool any_strides = operands.value() == Operands::direct;
    require_dense_rows(left);
    require_dense_rows(right);
    if (any_strides) allow_any_strides(right);
    if (operands.value() == Operands::aligned) {
      require_aligned_rows(left, contract::vec4);
      require_aligned_rows(right, contract::vec4);
    } else {
      allow_any_strides(left);
    }
    return direct_gemm(
        left, right, any_strides,
        as_multiple(left.width(), operands.value() == Operands::aligned ? contract::vec4 : 1),
        *arguments_.addend, arguments_.scaling());
  }

  ProductArguments arguments_;
  Output<Buffer<>>* output_ = nullptr;
};

class SmallGemmGenerator : public Generator<SmallGemmGenerator> {
 public:
  GeneratorParam<Type> type{"type", Float(32)};
  GeneratorParam<int> width{"width", 16};  // the most columns
  Input<int> ahead{"ahead"};

  void configure() {
    arguments_.declare(*this, {type, 3}, {type, 3}, {type, 3});
    output_ = add_output<Buffer<>>("output", type, 3);
  }

  void generate() {
    SmallGemm algorithm = small_gemm(*arguments_.left, *arguments_.right, *arguments_.addend,
                                     arguments_.scaling(), tile(), ahead);
    *output_ = algorithm.output;
    allow_any_strides(*arguments_.left);
    require_dense_rows(*arguments_.right);
    require_dense_rows(*arguments_.addend);
    require_dense_rows(*output_);
    schedule_cpu(algorithm);
  }

 private:
  // Of the widest vectors that the narrowest of its matrices holds, in the fewest even tiles.
  [[nodiscard]] SmallTile tile() const {
    const auto* own = std::ranges::find(tuned::cpu::small_widths, width.value());
    const unsigned narrowest = own == tuned::cpu::small_widths ? 2 : own[-1] + 1;
    const int lanes =
        std::min(natural_vector_size(type), static_cast<int>(std::bit_floor(narrowest)));
    const int all = (width.value() + lanes - 1) / lanes;
    const int most = tuned::cpu::max_small_vectors(get_target().has_feature(Target::AVX512));
    const int tiles = (all + most - 1) / most;
    const int vectors = (all + tiles - 1) / tiles;
    return {lanes, vectors, tuned::cpu::small_tile_rows(width, vectors), tiles == 1,
            width.value() >= tuned::cpu::min_prefetched_width};
  }

  ProductArguments arguments_;
  Output<Buffer<>>* output_ = nullptr;
};

class PackGenerator : public Generator<PackGenerator> {
 public:
  // The output's first extent, which a schedule can specialise only as an argument.
  Input<int> width{"width"};
  Input<Buffer<void, 3>> source{"source"};
  Output<Buffer<void, 4>> output{"output"};

  void generate() {
    const tuned::Panels panels = panels_of(get_target(), output.type());
    Pack algorithm = pack(source, output.type(), converts_halves(get_target()), width,
                          panels.depth_multiple > 1);
    output = algorithm.output;
    allow_any_strides(source);
    require_dense_rows(output);
    output.dim(0).set_extent(width).dim(1).set_stride(width);
    require_extent_multiple(output, 1, panels.depth_multiple);
    schedule(algorithm, get_target(), Expr(width));
  }
};

}  // namespace
}  // namespace halation::generators::linalg

HALIDE_REGISTER_GENERATOR(halation::generators::linalg::GemmGenerator, gemm)
HALIDE_REGISTER_GENERATOR(halation::generators::linalg::PackGenerator, pack)
HALIDE_REGISTER_GENERATOR(halation::generators::linalg::SmallGemmGenerator, small_gemm)
