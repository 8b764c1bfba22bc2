#include "contract/kernels.h"
#include "generators/common/float_bits.h"
#include "generators/common/intrinsics.h"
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
  short_rows,    // the same, in narrow vectors (CPU)
  aligned_rows,  // the same, in whole and aligned fours (CUDA)
  columns,       // any strides; fastest with dense columns
};

// Of the four i8 in each of two words.
Expr dot_of_bytes(const Expr& first, const Expr& second, const Target& target) {
  if (target.has_feature(Target::CUDA)) return signed_dot_product(first, second);
  Expr sum = 0;
  for (int shift = 0; shift < 32; shift += 8) {
    sum += cast<int>(cast<int8_t>(first >> shift)) * cast<int8_t>(second >> shift);
  }
  return sum;
}

template <class Derived>
class MatrixVectorGenerator : public Generator<Derived> {
 public:
  GeneratorParam<Type> type{"type", Float(32)};
  GeneratorParam<MatrixLayout> layout{"layout",
                                      MatrixLayout::rows,
                                      {{"rows", MatrixLayout::rows},
                                       {"short_rows", MatrixLayout::short_rows},
                                       {"aligned_rows", MatrixLayout::aligned_rows},
                                       {"columns", MatrixLayout::columns}}};
  // On CUDA, 2 to this many threads share a row.
  GeneratorInput<int> group_bits{"group_bits"};

 protected:
  [[nodiscard]] bool on_cuda() const { return this->get_target().has_gpu_feature(); }
  [[nodiscard]] bool is(MatrixLayout wanted) const { return layout.value() == wanted; }

  void declare_output(const std::vector<Type>& planes) {
    const bool in_groups = on_cuda() && !is(MatrixLayout::columns);
    output_ = this->template add_output<Buffer<>>("output", planes, in_groups ? 3 : 2);
  }

  void define(const Addmv& product) {
    const bool aligned = is(MatrixLayout::aligned_rows);
    std::vector<ImageParam> operands = product.vectors;
    operands.push_back(product.mat);
    for (const ImageParam& operand : operands) {
      require_dense_rows(operand);
      if (aligned) require_aligned_rows(operand, contract::vec4);
    }
    if (is(MatrixLayout::columns)) {
      allow_any_strides(product.mat);
      InOrder algorithm = with_output(sum_in_order(product));
      schedule(algorithm, this->get_target());
    } else if (!on_cuda()) {
      const int lanes = is(MatrixLayout::short_rows)
                            ? tuning::linalg::addmv::cpu::short_row_lanes / product.parts()
                            : this->natural_vector_size(product.sum_type);
      InLanes algorithm = with_output(
          sum_in_lanes(product, lanes, tuning::linalg::addmv::cpu::rows_at_once / product.parts()));
      schedule_cpu(algorithm, this->get_pipeline());
    } else {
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
    require_dense_rows(algorithm.output.output_buffers()[0]);
    return algorithm;
  }

  GeneratorOutput<Buffer<>>* output_ = nullptr;
};

// Halves meet a vector of f32, and i8 one of its own type. Aligned rows of i8 come as words of
// four.
class AddmvGenerator : public MatrixVectorGenerator<AddmvGenerator> {
 public:
  void configure() {
    const Type stored = is_words() ? Int(32) : type.value();
    arguments_.declare(*this, {stored.is_int() ? stored : sum_type(), 2}, {stored, 3},
                       {sum_type(), 2});
    declare_output({sum_type()});
  }

  void generate() {
    const ImageParam addend = *arguments_.addend;
    require_dense_rows(addend);
    if (on_cuda()) allow_any_strides(addend);
    const auto times = [&](const Expr& element, const Expr& factor) {
      if (is_words()) return dot_of_bytes(element, factor, get_target());
      return widened_to(sum_type(), element, converts_halves(get_target())) * factor;
    };
    const auto scaled = [&](const Expr& sum, const Expr& row, const Expr& batch) {
      return arguments_.scaling()(sum, addend(row, batch));
    };
    define({{*arguments_.left}, *arguments_.right, sum_type(), times, scaled});
  }

 private:
  [[nodiscard]] bool is_words() const {
    return type.value().is_int() && is(MatrixLayout::aligned_rows);
  }

  [[nodiscard]] Type sum_type() const {
    return type.value().is_int() ? Int(32) : Float(std::max(32, type.value().bits()));
  }

  ProductArguments arguments_;
};

// `type` is that of the parts. It stores the four planes, for an epilogue.
class ComplexAddmvGenerator : public MatrixVectorGenerator<ComplexAddmvGenerator> {
 public:
  void configure() {
    vec_ = add_input<Buffer<>>("vec", type, 2);
    swapped_ = add_input<Buffer<>>("swapped", type, 2);
    mat_ = add_input<Buffer<>>("mat", type, 3);
    declare_output(std::vector(4, type.value()));
  }

  void generate() {
    const auto unscaled = [](const Expr& sum, const Expr& /*row*/, const Expr& /*batch*/) {
      return sum;
    };
    define({{*vec_, *swapped_}, *mat_, type, std::multiplies(), unscaled});
  }

 private:
  GeneratorInput<Buffer<>>*vec_ = nullptr, *swapped_ = nullptr, *mat_ = nullptr;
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
  Input<bool> has_addend{"has_addend"}, is_plain{"is_plain"};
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
                                           is_plain,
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
HALIDE_REGISTER_GENERATOR(halation::generators::linalg::ComplexAddmvGenerator, complex_addmv)
HALIDE_REGISTER_GENERATOR(halation::generators::linalg::EpilogueGenerator, epilogue)
