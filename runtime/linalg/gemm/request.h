// GEMM's arguments, once they are checked.
#pragma once

#include <span>

#include "halation/gemm.h"
#include "runtime/linalg/factors.h"
#include "runtime/linalg/product.h"

namespace halation::detail::linalg {

struct GemmRequest {
  Product product;  // of the caller's views, with one batch axis or more
  Factors factors;
  halation_gemm_options options;
  std::vector<Operand> operands;
};

// As a dense view of a's type, with no data.
View product_shape(const halation_view* a, const halation_view* b,
                   const halation_gemm_options* options);

GemmRequest checked_request(const halation_view* a, const halation_view* b, const halation_view* c,
                            const halation_view* output, const halation_gemm_options* options);

// One call for all the products, by the library that the request asks for. `operands` are their
// views. Without `outputs_meet_inputs`, each output is compared with the inputs so far.
void run_products(const GemmRequest& request, std::span<const Product> products,
                  const std::vector<Operand>& operands, std::optional<bool> outputs_meet_inputs,
                  const halation_execution* execution, size_t* workspace_query);

}  // namespace halation::detail::linalg
