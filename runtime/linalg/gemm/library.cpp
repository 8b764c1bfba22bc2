#include "runtime/linalg/gemm/library.h"

#include <algorithm>

#include "runtime/linalg/gemm/cublas.h"
#include "runtime/linalg/gemm/matrix_multiplier.h"
#include "schedules/tuning/linalg.h"

namespace halation::detail::linalg {
namespace {

using tuning::linalg::gemm::max_k_block;
namespace tuned = tuning::linalg::gemm::cublas;

bool is_half(int type) {
  return halation_type_size(type) == 2;
}

// A result of halves would be rounded after each K block, so it takes its sum whole.
int64_t k_block_of(const Product& product) {
  return is_half(product.output.type) ? product.depth() : max_k_block;
}

// Those of docs/reference/algebra.md.
bool keeps_the_rules(const Product& product, const Factors& factors) {
  // The bound allows 16 roundings more than one K block makes. Tensor cores round once for 8 terms
  // or more.
  const int64_t longest = max_k_block * (is_half(product.output.type) ? 4 : 12);
  // cuBLAS reads no matrix where alpha is 0, and what it adds to has the output's type.
  return product.depth() <= longest && !factors.alpha.on_device && !factors.alpha.is_zero() &&
         !(product.addend && product.addend->type != product.output.type &&
           is_half(product.output.type));
}

bool is_faster(const Product& product) {
  const int type = product.left.type;
  const int64_t shorter = std::min(product.rows(), product.columns());
  if (shorter == 1) return false;
  int64_t most =
      product.batch() > 1 && !is_complex(type) ? tuned::max_batched_side : tuned::max_other_side;
  if (type == HALATION_F32) most = tuned::max_f32_side;
  return std::max(shorter, product.depth()) > most &&
         (type != HALATION_F32 || product.rows() * product.columns() <= tuned::max_f32_outputs);
}

// False, with the output untouched, where none starts.
bool run_cublas(Call& call, Product product, Factors factors, halation_math math,
                bool is_asked_for) {
  const int64_t k_block = is_asked_for ? product.depth() : k_block_of(product);
  bool started = true;
  for (int64_t first = 0; started && first < product.depth(); first += k_block) {
    const Product part = product.k_range(first, std::min(k_block, product.depth() - first));
    call.with_reusable_scratch(
        [&] { started = multiply_with_cublas(call, part, factors, math, is_asked_for); });
    product.addend = product.output;
    factors.beta = {1.0, std::nullopt};
  }
  return started;
}

}  // namespace

halation_library multiply_by_library(Call& call, const Product& product, const Factors& factors,
                                     const halation_gemm_options& options) {
  const bool is_auto = options.library == HALATION_LIBRARY_AUTO;
  const bool is_asked_for = options.library == HALATION_LIBRARY_CUBLAS ||
                            (is_auto && options.math != HALATION_MATH_EXACT);
  const bool is_wanted =
      is_asked_for || (is_auto && is_faster(product) && keeps_the_rules(product, factors));
  const bool by_cublas =
      is_wanted && call.launcher().on_cuda() && cublas_takes(product) &&
      run_cublas(call, product, factors, static_cast<halation_math>(options.math), is_asked_for);
  // A query has no pointers to tell by, so the workspace suits either library.
  if (!by_cublas || call.launcher().dry_run) multiply(call, matrix_multiplier, product, factors);
  return by_cublas ? HALATION_LIBRARY_CUBLAS : HALATION_LIBRARY_HALIDE;
}

}  // namespace halation::detail::linalg
