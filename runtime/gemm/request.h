// GEMM's arguments, once they are checked.
#pragma once

#include "halation/gemm.h"
#include "runtime/addmv/factors.h"
#include "runtime/addmv/product.h"

namespace halation::detail {

struct GemmRequest {
  Product product;  // of the caller's views
  Factors factors;
  halation_gemm_options options;
  std::vector<Operand> operands;
};

GemmRequest checked_request(const halation_view* a, const halation_view* b, const halation_view* c,
                            const halation_view* output, const halation_gemm_options* options);

// Runs a product whose views the kernels can reach, by the library that the request asks for.
halation_library run_product(Call& call, const GemmRequest& request, const Product& product);

// The product's inputs, where the kernels can reach them.
Product with_reachable_inputs(Call& call, Product product);

}  // namespace halation::detail
