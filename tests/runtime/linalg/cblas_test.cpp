// What netlib's programs, which tests/cblas.sh runs, do not try.
#include <cblas.h>

#include <cmath>
#include <complex>
#include <vector>

#include "tests/support/catch.h"

namespace {

using Floats = std::vector<float>;

TEST_CASE("CBLAS reads no matrix with alpha 0, and no output with beta 0", "[cblas]") {
  const Floats nans(4, NAN);
  const Floats values{1, 2, 3, 4};
  Floats result = values;
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 2, 2, 2, 0, nullptr, 2, nullptr, 2, 2,
              result.data(), 2);
  REQUIRE(result == Floats{2, 4, 6, 8});
  cblas_sgemv(CblasColMajor, CblasTrans, 2, 2, 0, nans.data(), 2, nans.data(), -1, 0.5,
              result.data(), -2);
  REQUIRE(result == Floats{1, 4, 3, 8});
  result = nans;
  cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 2, 2, 2, 1, values.data(), 2,
              values.data(), 2, 0, result.data(), 2);
  REQUIRE(result == Floats{7, 10, 15, 22});
}

TEST_CASE("with nothing to add up, CBLAS's gemv leaves its output and gemm scales it", "[cblas]") {
  Floats result{1, 2};
  cblas_sgemv(CblasRowMajor, CblasNoTrans, 2, 0, 1, nullptr, 1, nullptr, 1, 3, result.data(), 1);
  REQUIRE(result == Floats{1, 2});
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 2, 1, 0, 1, nullptr, 1, nullptr, 1, 3,
              result.data(), 1);
  REQUIRE(result == Floats{3, 6});
}

TEST_CASE("OpenBLAS's CblasConjNoTrans conjugates, and does not transpose", "[cblas]") {
  using Complex = std::complex<float>;
  using Complexes = std::vector<Complex>;
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): netlib's header lacks it
  const auto conjugate = static_cast<CBLAS_TRANSPOSE>(114);
  const Complexes a{{1, 1}, {2, 0}, {0, 3}, {4, -1}}, identity{1, 0, 0, 1};
  const Complexes conjugated{{1, -1}, {2, 0}, {0, -3}, {4, 1}};
  const Complex one = 1, zero = 0;
  for (const auto order : {CblasRowMajor, CblasColMajor}) {
    Complexes result(4);
    cblas_cgemm(order, conjugate, CblasNoTrans, 2, 2, 2, &one, a.data(), 2, identity.data(), 2,
                &zero, result.data(), 2);
    CHECK(result == conjugated);
    result = Complexes(4);
    cblas_cgemm(order, CblasNoTrans, conjugate, 2, 2, 2, &one, identity.data(), 2, a.data(), 2,
                &zero, result.data(), 2);
    CHECK(result == conjugated);
    cblas_cgemv(order, conjugate, 2, 2, &one, a.data(), 2, identity.data(), 1, &zero, result.data(),
                1);
    CHECK(result[1] == conjugated[order == CblasRowMajor ? 2 : 1]);
  }
  const Floats row{1, 2};
  float sum = 0;
  cblas_sgemv(CblasRowMajor, conjugate, 1, 2, 1, row.data(), 2, row.data(), 1, 0, &sum, 1);
  CHECK(sum == 5);
}

TEST_CASE("without a handler, a wrong CBLAS call returns and changes nothing", "[cblas]") {
  Floats result{1, 2};
  cblas_sgemv(CblasRowMajor, CblasNoTrans, 1, 2, 1, result.data(), 1, result.data(), 1, 3,
              result.data(), 1);
  REQUIRE(result == Floats{1, 2});
}

}  // namespace
