#include "runtime/linalg/gemm/request.h"

#include <algorithm>

#include "runtime/core/error.h"
#include "runtime/core/options.h"
#include "runtime/linalg/gemm/cublas.h"
#include "runtime/linalg/gemm/matrix_multiplier.h"

namespace halation::detail::linalg {
namespace {

void require_within(int32_t value, int32_t last, const char* name, const char* enumeration) {
  if (value < 0 || value > last)
    refuse("options.", name, " is ", value, ", which is no ", enumeration);
}

View checked_matrix(const halation_view* given, const char* name) {
  const View view = checked_input(given, name, Numbers::complex);
  if (view.rank != 2 && view.rank != 3) {
    refuse(name, " has shape ", shape_text(view), "; it needs 2 axes, or 3 for a batch");
  }
  return view;
}

bool transposes(int32_t op) {
  return op == HALATION_OP_TRANSPOSE || op == HALATION_OP_CONJUGATE_TRANSPOSE;
}

bool conjugates(int32_t op) {
  return op == HALATION_OP_CONJUGATE || op == HALATION_OP_CONJUGATE_TRANSPOSE;
}

std::string described(const View& view, int32_t op) {
  return shape_text(view) + (transposes(op) ? ", transposed," : "");
}

// One matrix serves a whole batch.
View repeated(View view, int64_t batch) {
  view.shape[0] = batch;
  return view;
}

// Staging would otherwise send a repeated matrix many times.
View reachable(Call& call, const View& view) {
  if (view.strides[0] != 0 || view.shape[0] == 0) return call.input(view);
  View once = repeated(call.input(repeated(view, 1)), view.shape[0]);
  once.strides[0] = 0;
  return once;
}

Product with_reachable_inputs(Call& call, Product product) {
  product.left = reachable(call, product.left);
  product.right = reachable(call, product.right);
  if (product.addend) product.addend = call.elementwise_input(*product.addend, product.output);
  return product;
}

halation_library run_product(Call& call, const GemmRequest& request, const Product& product) {
  const halation_gemm_options& options = request.options;
  const bool wants_cublas =
      options.library == HALATION_LIBRARY_CUBLAS ||
      (options.library == HALATION_LIBRARY_AUTO && options.math != HALATION_MATH_EXACT);
  bool uses_cublas = wants_cublas && call.launcher().on_cuda() && cublas_takes(product);
  // A query has no pointers to tell by, so the workspace suits either library.
  call.with_reusable_scratch([&] {
    if (uses_cublas) {
      uses_cublas = multiply_with_cublas(call, product, request.factors,
                                         static_cast<halation_math>(options.math));
    }
  });
  if (!uses_cublas || call.launcher().dry_run) {
    multiply(call, matrix_multiplier, product, request.factors);
  }
  return uses_cublas ? HALATION_LIBRARY_CUBLAS : HALATION_LIBRARY_HALIDE;
}

}  // namespace

GemmRequest checked_request(const halation_view* a_view, const halation_view* b_view,
                            const halation_view* c_view, const halation_view* output_view,
                            const halation_gemm_options* given_options) {
  const View a = checked_matrix(a_view, "a");
  const View b = checked_matrix(b_view, "b");
  const View output = checked_output(output_view, "output", Numbers::complex);
  const auto options = read_options(given_options, halation_gemm_defaults(), "options");
  require_within(options.op_a, HALATION_OP_CONJUGATE, "op_a", "halation_matrix_op");
  require_within(options.op_b, HALATION_OP_CONJUGATE, "op_b", "halation_matrix_op");
  require_within(options.math, HALATION_MATH_F16, "math", "halation_math");
  require_within(options.library, HALATION_LIBRARY_CUBLAS, "library", "halation_library");

  const View left = transposes(options.op_a) ? transposed(as_batch(a)) : as_batch(a);
  const View right = transposes(options.op_b) ? transposed(as_batch(b)) : as_batch(b);
  const auto refuse_pair = [&](const auto&... why) {
    refuse("a has shape ", described(a, options.op_a), " and b has ", described(b, options.op_b),
           transposes(options.op_b) ? " so " : ", so ", why...);
  };
  if (left.shape[2] != right.shape[1]) {
    refuse_pair(left.shape[2], " columns meet ", right.shape[1], " rows; they must be as many");
  }
  const int64_t batch = left.shape[0] == 1 ? right.shape[0] : left.shape[0];
  if (right.shape[0] != 1 && right.shape[0] != batch) {
    refuse_pair("their batches differ; they must be as long, or one must be a single matrix");
  }
  const View wanted =
      a.rank == 2 && b.rank == 2
          ? dense_view(nullptr, output.type, {left.shape[1], right.shape[2]})
          : dense_view(nullptr, output.type, {batch, left.shape[1], right.shape[2]});
  require_same_shape(output, "output", wanted, "the product");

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
  if (addend) addend = as_batch(*addend);
  return {{repeated(left, batch), repeated(right, batch), addend, as_batch(output),
           conjugates(options.op_a), conjugates(options.op_b)},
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
      library = run_product(call, request, product);
    }
  });
  if (request.options.ran != nullptr) *request.options.ran = library;
}

}  // namespace halation::detail::linalg
