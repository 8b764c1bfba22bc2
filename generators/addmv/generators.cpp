#include "generators/common/layout.h"
#include "runtime/core/kernel_contract.h"
#include "schedules/addmv.h"

namespace halation {
namespace {

using namespace Halide;

class SlabProductsGenerator : public Generator<SlabProductsGenerator> {
 public:
  GeneratorParam<Type> type{"type", Float(32)};
  GeneratorParam<MatrixLayout> layout{"layout",
                                      MatrixLayout::rows,
                                      {{"rows", MatrixLayout::rows},
                                       {"aligned_rows", MatrixLayout::aligned_rows},
                                       {"columns", MatrixLayout::columns}}};

  void configure() {
    mat_ = add_input<Buffer<>>("mat", type, 3);
    vec_ = add_input<Buffer<>>("vec", type, 2);
    output_ = add_output<Buffer<>>("output", type, 2);
  }

  void generate() {
    const bool aligned = layout.value() == MatrixLayout::aligned_rows;
    // Written as a multiple, so that no 16-byte load needs a guard for each word.
    const int word = aligned ? contract::quad : 1;
    SlabProducts algorithm = slab_products(*mat_, *vec_, mat_->width() / word * word);
    *output_ = algorithm.output;
    require_dense_rows(*mat_);
    require_dense_rows(*vec_);
    require_dense_rows(*output_);
    if (layout.value() == MatrixLayout::columns) allow_any_strides(*mat_);
    if (aligned) {
      require_stride_multiple(*mat_, 1, contract::quad);
      require_stride_multiple(*mat_, 2, contract::quad);
      require_stride_multiple(*vec_, 1, contract::quad);
    }
    schedule(algorithm, get_target(), layout.value());
  }

 private:
  Input<Buffer<>>* mat_ = nullptr;
  Input<Buffer<>>* vec_ = nullptr;
  Output<Buffer<>>* output_ = nullptr;
};

class FinishGenerator : public Generator<FinishGenerator> {
 public:
  GeneratorParam<Type> type{"type", Float(32)};
  Input<double> alpha{"alpha"};
  Input<double> beta{"beta"};
  Input<bool> has_self{"has_self"};

  void configure() {
    products_ = add_input<Buffer<>>("products", type, 2);
    self_ = add_input<Buffer<>>("self", type, 1);
    output_ = add_output<Buffer<>>("output", type, 1);
  }

  void generate() {
    Finish algorithm = finish(*products_, *self_, has_self, alpha, beta);
    *output_ = algorithm.output;
    require_dense_rows(*products_);
    allow_any_strides(*self_);
    allow_any_strides(*output_);
    schedule(algorithm, get_target());
  }

 private:
  Input<Buffer<>>* products_ = nullptr;
  Input<Buffer<>>* self_ = nullptr;
  Output<Buffer<>>* output_ = nullptr;
};

}  // namespace
}  // namespace halation

HALIDE_REGISTER_GENERATOR(halation::SlabProductsGenerator, slab_products)
HALIDE_REGISTER_GENERATOR(halation::FinishGenerator, finish)
