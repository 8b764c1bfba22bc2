// libxsmm as the peer of a batch of small products: one kernel, made for the size, in a loop.
#include <libxsmm.h>

#include <cstdint>

extern "C" void xsmm_batch(const float* left, const float* right, float* out, int64_t count,
                           int64_t side, int64_t threads) {
  const auto extent = static_cast<libxsmm_blasint>(side);
  const float alpha = 1;
  const float beta = 0;
  const int prefetch = LIBXSMM_PREFETCH_AUTO;
  const libxsmm_smmfunction product = libxsmm_smmdispatch(
      extent, extent, extent, nullptr, nullptr, nullptr, &alpha, &beta, nullptr, &prefetch);
#pragma omp parallel for schedule(static) num_threads(threads)
  for (int64_t index = 0; index < count; ++index) {
    const int64_t own = index * side * side;
    const int64_t next = index + 1 < count ? own + (side * side) : own;
    // It works by columns, so the operands change places.
    product(right + own, left + own, out + own, right + next, left + next, out + next);
  }
}
