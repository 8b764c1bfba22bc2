#include "runtime/linalg/gemm/request.h"

#include <algorithm>

#include "runtime/core/error.h"
#include "runtime/core/options.h"
#include "runtime/linalg/gemm/library.h"
#include "runtime/linalg/gemm/shapes.h"

namespace halation::detail::linalg {
namespace {

void require_within(int32_t value, int32_t last, const char* name, const char* enumeration) {
  if (value < 0 || value > last)
    refuse("options.", name, " is ", value, ", which is no ", enumeration);
}

bool conjugates(int32_t op) {
  return op == HALATION_OP_CONJUGATE || op == HALATION_OP_CONJUGATE_TRANSPOSE;
}

halation_gemm_options checked_options(const halation_gemm_options* given) {
  const auto options = read_options(given, halation_gemm_defaults(), "options");
  require_within(options.op_a, HALATION_OP_CONJUGATE, "op_a", "halation_matrix_op");
  require_within(options.op_b, HALATION_OP_CONJUGATE, "op_b", "halation_matrix_op");
  require_within(options.math, HALATION_MATH_F16, "math", "halation_math");
  require_within(options.library, HALATION_LIBRARY_CUBLAS, "library", "halation_library");
  return options;
}

// Staging would otherwise send a repeated matrix many times.
View reachable(Call& call, const View& view) {
  View once = view;
  for (int axis = 0; axis < view.rank - 2; ++axis) {
    if (view.strides[axis] == 0) once.shape[axis] = std::min<int64_t>(view.shape[axis], 1);
  }
  View repeated = call.input(once);
  for (int axis = 0; axis < view.rank - 2; ++axis) {
    if (view.strides[axis] == 0) repeated.strides[axis] = 0;
    repeated.shape[axis] = view.shape[axis];
  }
  return repeated;
}

Product with_reachable_inputs(Call& call, Product product) {
  product.left = reachable(call, product.left);
  product.right = reachable(call, product.right);
  if (product.addend) product.addend = call.elementwise_input(*product.addend, product.output);
  return product;
}

}  // namespace

View product_shape(const halation_view* a_view, const halation_view* b_view,
                   const halation_gemm_options* options) {
  const View a = checked_input(a_view, "a", Numbers::complex);
  const View b = checked_input(b_view, "b", Numbers::complex);
  return MatmulShapes(a, b, checked_options(options)).result(a.type);
}

GemmRequest checked_request(const halation_view* a_view, const halation_view* b_view,
                            const halation_view* c_view, const halation_view* output_view,
                            const halation_gemm_options* given_options) {
  const View a = checked_input(a_view, "a", Numbers::complex);
  const View b = checked_input(b_view, "b", Numbers::complex);
  const View output = checked_output(output_view, "output", Numbers::complex);
  const halation_gemm_options options = checked_options(given_options);
  const MatmulShapes shapes(a, b, options);
  require_same_shape(output, "output", shapes.result(output.type), "the product");

  std::optional<View> addend;
  if (c_view != nullptr) {
    const View c = checked_input(c_view, "c", Numbers::complex);
    addend = broadcast_to(c, output);
    if (!addend) {
      refuse("c has shape ", shape_text(c), ", which does not broadcast to the product's ",
             shape_text(output));
    }
  }
  std::vector<Operand> operands{{"a", a}, {"b", b}, {"output", output}};
  const Factors factors = checked_factors(options, "c", addend, operands);
  const auto batched = [](const View& view) { return view.rank == 2 ? as_batch(view) : view; };
  if (addend) addend = batched(shapes.as_matrices(*addend));
  return {{batched(shapes.left()), batched(shapes.right()), addend,
           batched(shapes.as_matrices(output)), conjugates(options.op_a), conjugates(options.op_b)},
          factors,
          options,
          operands};
}

void run_products(const GemmRequest& request, std::span<const Product> products,
                  const std::vector<Operand>& operands, std::optional<bool> outputs_meet_inputs,
                  const halation_execution* execution, size_t* workspace_query) {
  halation_library library = HALATION_LIBRARY_HALIDE;
  run_call(execution, operands, workspace_query, [&](Call& call) {
    for (const Product& given : products) {
      Product product = with_reachable_inputs(call, given);
      product.output = outputs_meet_inputs ? call.output(given.output, *outputs_meet_inputs)
                                           : call.output(given.output);
      for_each_batch(product, [&](const Product& batch) {
        library = multiply_by_library(call, batch, request.factors, request.options);
      });
    }
  });
  if (request.options.ran != nullptr) *request.options.ran = library;
}

}  // namespace halation::detail::linalg
