#include "contract/kernels.h"
#include "generators/common/float_bits.h"
#include "generators/common/layout.h"
#include "generators/linalg/addmv_schedule.h"
#include "generators/linalg/product_arguments.h"
#include "schedules/tuning/linalg.h"

namespace halation::generators::linalg {
namespace {

namespace tuned = tuning::linalg::addmv::cuda;

using namespace Halide;

enum class MatrixLayout {
  rows,          // dense rows
  aligned_rows,  // the same, in whole and aligned fours (CUDA)
  columns,       // any strides; fastest with dense columns
};

class AddmvGenerator : public Generator<AddmvGenerator> {
 public:
  GeneratorParam<Type> type{"type", Float(32)};
  GeneratorParam<MatrixLayout> layout{"layout",
                                      MatrixLayout::rows,
                                      {{"rows", MatrixLayout::rows},
                                       {"aligned_rows", MatrixLayout::aligned_rows},
                                       {"columns", MatrixLayout::columns}}};
  // On CUDA, 2 to this many threads share a row.
  Input<int> group_bits{"group_bits"};

  void configure() {
    const Type sum = Float(std::max(32, type.value().bits()));
    arguments_.declare(*this, sum, 2, type, 3, 2);
    const bool in_groups =
        get_target().has_gpu_feature() && layout.value() != MatrixLayout::columns;
    output_ = add_output<Buffer<>>("output", sum, in_groups ? 3 : 2);
  }

  void generate() {
    const Addmv product{*arguments_.left, *arguments_.right, *arguments_.addend,
                        arguments_.scaling(), converts_halves(get_target())};
    require_dense_rows(product.vec);
    require_dense_rows(product.mat);
    require_dense_rows(product.addend);
    if (layout.value() == MatrixLayout::columns) allow_any_strides(product.mat);
    if (get_target().has_gpu_feature()) allow_any_strides(product.addend);
    if (layout.value() == MatrixLayout::aligned_rows) {
      require_aligned_rows(product.vec, contract::vec4);
      require_aligned_rows(product.mat, contract::vec4);
    }
    if (layout.value() == MatrixLayout::columns) {
      InOrder algorithm = with_output(sum_in_order(product));
      schedule(algorithm, get_target());
    } else if (!get_target().has_gpu_feature()) {
      InLanes algorithm =
          with_output(sum_in_lanes(product, natural_vector_size(product.vec.type())));
      schedule_cpu(algorithm, get_pipeline());
    } else {
      const bool aligned = layout.value() == MatrixLayout::aligned_rows;
      InGroups algorithm = with_output(sum_in_groups(
          product, {tuned::items, tuned::threads}, group_bits, aligned ? contract::vec4 : 1,
          aligned ? tuned::aligned_unroll : tuned::rows_unroll));
      schedule_cuda(algorithm);
    }
  }

 private:
  template <class Algorithm>
  Algorithm with_output(Algorithm algorithm) {
    *output_ = algorithm.output;
    require_dense_rows(*output_);
    return algorithm;
  }

  ProductArguments arguments_;
  Output<Buffer<>>* output_ = nullptr;
};

class EpilogueGenerator : public Generator<EpilogueGenerator> {
 public:
  GeneratorParam<Planes> planes{"planes",
                                Planes::real,
                                {{"real", Planes::real},
                                 {"complex", Planes::complex},
                                 {"integer", Planes::integer},
                                 {"halves", Planes::halves}}};
  GeneratorParam<Type> type{"type", Float(32)};  // of the products
  Input<int> k_blocks{"k_blocks"};
  Input<double[4]> factors{"factors"};
  Input<bool> alpha_is_stored{"alpha_is_stored"}, beta_is_stored{"beta_is_stored"};
  Input<bool> has_addend{"has_addend"};
  Input<bool> conjugate_left{"conjugate_left"}, conjugate_right{"conjugate_right"};
  Input<Buffer<double, 1>> stored{"stored"};

  void configure() {
    const bool is_whole = planes.value() == Planes::integer || planes.value() == Planes::halves;
    const Type result = is_whole ? Int(64) : type.value();
    const int rank = planes.value() == Planes::complex ? 4 : 3;
    products_ = add_input<Buffer<>>("products", type, 4);
    addend_ = add_input<Buffer<>>("addend", result, rank);
    output_ = add_output<Buffer<>>("output", result, rank);
  }

  void generate() {
    Epilogue algorithm = epilogue(planes, {*products_,
                                           k_blocks,
                                           *addend_,
                                           {factors[0], factors[1], factors[2], factors[3]},
                                           stored,
                                           alpha_is_stored,
                                           beta_is_stored,
                                           has_addend,
                                           conjugate_left,
                                           conjugate_right});
    *output_ = algorithm.output;
    require_dense_rows(stored);
    require_dense_rows(*products_);
    require_dense_rows(*addend_);
    require_dense_rows(*output_);
    if (algorithm.is_complex()) {
      addend_->dim(1).set_stride(2);
      output_->dim(1).set_stride(2);
    }
    schedule(algorithm, get_target());
  }

 private:
  Input<Buffer<>>* products_ = nullptr;
  Input<Buffer<>>* addend_ = nullptr;
  Output<Buffer<>>* output_ = nullptr;
};

}  // namespace
}  // namespace halation::generators::linalg

HALIDE_REGISTER_GENERATOR(halation::generators::linalg::AddmvGenerator, addmv)
HALIDE_REGISTER_GENERATOR(halation::generators::linalg::EpilogueGenerator, epilogue)
