// addmv: checks the arguments, and makes them a product with one column.
#include "halation/addmv.h"

#include "runtime/core/error.h"
#include "runtime/core/options.h"
#include "runtime/linalg/multiply.h"

namespace halation::detail::linalg {
namespace {

void check_shapes(const View& mat, const View& vec, const View& output) {
  require_rank(mat, 2, "mat");
  if (vec.rank != 1 || vec.shape[0] != mat.shape[1]) {
    refuse("vec has shape ", shape_text(vec), "; mat, of shape ", shape_text(mat), ", needs [",
           mat.shape[1], "]");
  }
  if (output.rank != 1 || output.shape[0] != mat.shape[0]) {
    refuse("output has shape ", shape_text(output), "; mat, of shape ", shape_text(mat),
           ", gives [", mat.shape[0], "]");
  }
}

View broadcast_self(const View& self, const View& output) {
  const std::optional<View> repeated = broadcast_to(self, output);
  if (!repeated) {
    refuse("self has shape ", shape_text(self), "; it must be ", shape_text(output),
           " or one value");
  }
  return *repeated;
}

View as_column(const View& vector) {
  View column = vector;
  column.rank = 2;
  column.shape[1] = 1;
  return as_batch(column);
}

void addmv(const halation_view* self_view, const halation_view* mat_view,
           const halation_view* vec_view, const halation_view* output_view,
           const halation_addmv_options* given_options, const halation_execution* execution,
           size_t* workspace_query) {
  const View mat = checked_input(mat_view, "mat", Numbers::complex);
  const View vec = checked_input(vec_view, "vec", Numbers::complex);
  const View output = checked_output(output_view, "output", Numbers::complex);
  const auto options = read_options(given_options, halation_addmv_defaults(), "options");
  check_shapes(mat, vec, output);
  std::optional<View> self;
  if (self_view != nullptr) {
    self = broadcast_self(checked_input(self_view, "self", Numbers::complex), output);
  }
  std::vector<Operand> operands{{"mat", mat}, {"vec", vec}, {"output", output}};
  const Factors factors = checked_factors(options, "self", self, operands);

  run_call(execution, operands, workspace_query, [&](Call& call) {
    Product product{as_batch(call.input(mat)),
                    as_column(call.input(vec)),
                    std::nullopt,
                    {},
                    options.conjugate != 0};
    if (self) product.addend = as_column(call.elementwise_input(*self, output));
    product.output = as_column(call.output(output));
    multiply(call, vector_multiplier, product, factors);
  });
}

}  // namespace
}  // namespace halation::detail::linalg

using namespace halation::detail;
using namespace halation::detail::linalg;

halation_status halation_addmv(const halation_view* self, const halation_view* mat,
                               const halation_view* vec, const halation_view* output,
                               const halation_addmv_options* options,
                               const halation_execution* execution) {
  return guarded([&] { addmv(self, mat, vec, output, options, execution, nullptr); });
}

halation_status halation_addmv_workspace(const halation_view* self, const halation_view* mat,
                                         const halation_view* vec, const halation_view* output,
                                         const halation_addmv_options* options,
                                         const halation_execution* execution, size_t* bytes) {
  return guarded(
      [&] { addmv(self, mat, vec, output, options, execution, &required(bytes, "bytes")); });
}
