// halation-gemm: alpha * op(A) @ op(B) + beta * C.
#include "halation/gemm.hpp"

#include "apps/common/command_line.h"
#include "apps/common/product_operands.h"

namespace halation::apps {
namespace {

constexpr const char* examples = R"(Examples:
  halation-gemm A.npy B.npy --trans-b --c C.npy --alpha 2 --beta 0.5 -o out.npy
  halation-gemm Z.npy Z.npy --trans-a --conj-a
  halation-gemm A.npy B.npy --device cuda --math tf32 --time -o out.npy)";

// With fewer multiply-adds for each element, copying to a GPU takes longer than the CPU's work.
constexpr double reuse_worth_a_copy = 200;

struct Matrix {
  bool transpose = false, conjugate = false;

  [[nodiscard]] halation_matrix_op op() const {
    if (transpose) return conjugate ? HALATION_OP_CONJUGATE_TRANSPOSE : HALATION_OP_TRANSPOSE;
    return conjugate ? HALATION_OP_CONJUGATE : HALATION_OP_NONE;
  }
};

struct Request {
  std::vector<std::string> paths;  // each A, and then B
  Matrix a, b;
  std::string c;
  Factors factors;
  halation_math math = HALATION_MATH_EXACT;
  halation_library library = HALATION_LIBRARY_AUTO;
};

// The length of each sum.
int64_t depth_of(const Array& a, bool transpose) {
  return a.shape[a.rank - (transpose && a.rank > 1 ? 2 : 1)];
}

Array product_with(const Request& request, const Operand& b, const std::optional<Operand>& c,
                   Job& job) {
  const Operand a = operand_from(job.input(), job.read());
  const Promoted product = promote(a, b, c, request.factors, job);
  GemmOptions options(request.factors.alpha, request.factors.beta);
  options.op_a = request.a.op();
  options.op_b = request.b.op();
  options.math = request.math;
  options.library = request.library;

  // The query checks the shapes, before a result is made that a mistake may have made huge.
  const std::string names = a.path + " @ " + b.path + (c ? " + " + c->path : "");
  Shape shape;
  io::about(names, [&] {
    shape = gemm_shape(product.left, product.right, options);
    io::byte_count(halation_type_size(product.computed), shape);
    gemm_workspace(product.left, product.right, product.addend,
                   View(nullptr, product.computed, shape), options);
  });
  job.require_fits(job.destination(), product.result, shape);

  const Array result(product.computed, shape);
  const double multiply_adds = static_cast<double>(result.size()) *
                               static_cast<double>(depth_of(a.array, request.a.transpose));
  const auto moved = static_cast<double>(a.array.size() + b.array.size() + result.size());
  job.compute(
      [&](const Execution& execution) {
        const halation_library ran =
            gemm(product.left, product.right, product.addend, result, options, execution);
        if (ran == HALATION_LIBRARY_CUBLAS) job.credit("cuBLAS");
      },
      multiply_adds > reuse_worth_a_copy * moved ? multiply_adds : 0);
  return result.as(product.result);
}

void run(const Request& request, Batch& batch) {
  if (request.paths.size() < 2) fail<UsageError>("B is required; see --help");
  const Operand b = operand_from(request.paths.back(), batch.read(request.paths.back()));
  const auto c = request.c.empty() ? std::nullopt
                                   : std::optional(operand_from(request.c, batch.read(request.c)));
  batch.convert({request.paths.begin(), request.paths.end() - 1}, [&](Job& job) {
    const Array result = product_with(request, b, c, job);
    job.write(result, result.element_type());
  });
}

void declare(CLI::App& app, Request& request) {
  describe(app, "Computes alpha * op(A) @ op(B) + beta * C.", examples);
  add_inputs(app, "matrices", request.paths,
             "A and B: .npy, CSV or grey images. Shapes are as in numpy.matmul. With --out-dir, "
             "many A before B")
      .required();
  add_text(app, "--c", request.c, "Any shape that broadcasts to the product's; by default, 0");
  add_switch(app, "--trans-a", request.a.transpose, "Transpose A");
  add_switch(app, "--trans-b", request.b.transpose, "Transpose B");
  add_switch(app, "--conj-a", request.a.conjugate, "Take the complex conjugate of A");
  add_switch(app, "--conj-b", request.b.conjugate, "Take the complex conjugate of B");
  add_number(app, "--alpha", request.factors.alpha, "By default, 1. It may be complex, as 1+2j");
  add_number(app, "--beta", request.factors.beta, "By default, 1");
  add_choice(
      app, "--math", request.math,
      {{"exact", HALATION_MATH_EXACT}, {"tf32", HALATION_MATH_TF32}, {"f16", HALATION_MATH_F16}},
      "On a GPU, any but exact lets cuBLAS round the operands for tensor cores");
  add_choice(app, "--library", request.library,
             {{"auto", HALATION_LIBRARY_AUTO},
              {"halide", HALATION_LIBRARY_HALIDE},
              {"cublas", HALATION_LIBRARY_CUBLAS}},
             "auto, the default, is the faster that keeps to --math. --time says where cuBLAS ran");
}

}  // namespace
}  // namespace halation::apps

int main(int argc, char** argv) {
  using namespace halation::apps;
  return run_app("halation-gemm", argc, argv, declare, run, Results::products);
}
