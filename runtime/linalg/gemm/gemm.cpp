// GEMM of views.
#include "halation/gemm.h"

#include "runtime/core/error.h"
#include "runtime/linalg/gemm/request.h"

namespace halation::detail::linalg {
namespace {

void gemm(const GemmRequest& request, const halation_execution* execution,
          size_t* workspace_query) {
  run_products(request, {&request.product, 1}, request.operands, std::nullopt, execution,
               workspace_query);
}

}  // namespace
}  // namespace halation::detail::linalg

using namespace halation::detail;
using namespace halation::detail::linalg;

halation_status halation_gemm(const halation_view* a, const halation_view* b,
                              const halation_view* c, const halation_view* output,
                              const halation_gemm_options* options,
                              const halation_execution* execution) {
  return guarded([&] { gemm(checked_request(a, b, c, output, options), execution, nullptr); });
}

halation_status halation_gemm_workspace(const halation_view* a, const halation_view* b,
                                        const halation_view* c, const halation_view* output,
                                        const halation_gemm_options* options,
                                        const halation_execution* execution, size_t* bytes) {
  return guarded([&] {
    gemm(checked_request(a, b, c, output, options), execution, &required(bytes, "bytes"));
  });
}

halation_status halation_gemm_shape(const halation_view* a, const halation_view* b,
                                    const halation_gemm_options* options, halation_view* product) {
  return guarded([&] { required(product, "product") = product_shape(a, b, options); });
}
