// CBLAS's gemv and gemm, by BLAS's own rules, for programs that were written against cblas.h.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <string_view>

#include "halation/addmv.hpp"
#include "halation/gemm.hpp"

// The handlers of wrong arguments, where the program has them.
extern "C" __attribute__((weak, visibility("default"))) void cblas_xerbla(int position,
                                                                          const char* routine,
                                                                          const char* format, ...);
// NOLINTNEXTLINE(readability-identifier-naming): Fortran's name
extern "C" __attribute__((weak, visibility("default"))) void xerbla_(const char* routine,
                                                                     const int* position,
                                                                     size_t length);

namespace halation {
namespace {

constexpr int row_major = 101, column_major = 102;
// The last is OpenBLAS's addition to the standard.
constexpr int no_transpose = 111, conjugate_transpose = 113, conjugate_no_transpose = 114;

bool transposes(int op) {
  return op != no_transpose && op != conjugate_no_transpose;
}

bool conjugates(int op) {
  return op >= conjugate_transpose;
}

// Another BLAS in the process brings handlers too, and those end it, where OpenBLAS's own functions
// only print. So a handler is the application's unless the library that has it is a BLAS.
bool is_applications(const void* handler) {
  Dl_info own{};
  if (handler == nullptr || dladdr(handler, &own) == 0) return false;
  void* const library = dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return true;  // the executable
  const bool is_blas =
      std::ranges::any_of(std::array{"cblas_sdot", "sdot_", "sgetrf_"}, [&](const char* name) {
        Dl_info other{};
        return dladdr(dlsym(library, name), &other) != 0 && other.dli_fbase == own.dli_fbase;
      });
  dlclose(library);
  return !is_blas;
}

// OpenBLAS reports to this one, with Fortran's name and count, which has no order in it.
void report_as_fortran(std::string_view routine, int position) {
  std::array<char, 7> name{"      "};
  std::ranges::transform(routine.substr(routine.find('_') + 1), name.begin(),
                         [](char letter) { return static_cast<char>(std::toupper(letter)); });
  --position;
  xerbla_(name.data(), &position, name.size() - 1);
}

struct Rule {
  bool holds;
  int position;
  const char* name;
  int value;
};

// Reports the first argument that breaks its rule. Like netlib, a row-major call numbers them as
// the column-major one that it equals, and handlers expect that.
bool obeys(const char* routine, std::initializer_list<Rule> rules) {
  const auto* broken = std::ranges::find(rules, false, &Rule::holds);
  if (broken == rules.end()) return true;
  if (is_applications(reinterpret_cast<const void*>(&cblas_xerbla))) {
    cblas_xerbla(broken->position, routine, "%s may not be %d\n", broken->name, broken->value);
  } else if (is_applications(reinterpret_cast<const void*>(&xerbla_))) {
    report_as_fortran(routine, broken->position);
  } else {
    std::fprintf(stderr, "%s: %s may not be %d\n", routine, broken->name, broken->value);
  }
  return false;
}

Rule order_rule(int order) {
  return {order == row_major || order == column_major, 1, "the order", order};
}

Rule transpose_rule(int op, int position, const char* name) {
  return {op >= no_transpose && op <= conjugate_no_transpose, position, name, op};
}

Rule at_least(int least, int value, int position, const char* name) {
  return {value >= least, position, name, value};
}

// op(stored), which has so many rows and columns.
struct Matrix {
  bool by_rows;
  int rows, columns, leading;

  Matrix(int order, int op, int height, int width, int pitch)
      : by_rows((order == row_major) != transposes(op)),
        rows(height),
        columns(width),
        leading(pitch) {}

  [[nodiscard]] Rule rule(int position, const char* name) const {
    return at_least(std::max(1, by_rows ? columns : rows), leading, position, name);
  }

  template <class T>
  [[nodiscard]] View view(T* data) const {
    return {data, {rows, columns}, by_rows ? Shape{leading, 1} : Shape{1, leading}};
  }
};

// With a negative increment, the first element is the last in memory.
template <class T>
View vector_of(T* data, int length, int increment) {
  const View view(data, {length}, Shape{std::abs(int64_t{increment})});
  return increment < 0 ? view.reversed(0) : view;
}

// CBLAS has no way to report a failure, such as a lack of memory, and a wrong result would be
// worse.
template <class Body>
void or_abort(const char* routine, const Body& body) noexcept {
  try {
    body();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", routine, error.what());
    std::abort();
  }
}

template <class T>
void blas_gemv(const char* routine, int order, int op, int m, int n, T alpha, const T* a, int lda,
               const T* x, int incx, T beta, T* y, int incy) {
  const bool by_rows = order == row_major;
  Matrix matrix(order, op, transposes(op) ? n : m, transposes(op) ? m : n, lda);
  if (!obeys(routine, {order_rule(order), transpose_rule(op, 2, "TransA"),
                       at_least(0, m, by_rows ? 4 : 3, "M"), at_least(0, n, by_rows ? 3 : 4, "N"),
                       matrix.rule(7, "lda"), Rule{incx != 0, 9, "incX", incx},
                       Rule{incy != 0, 12, "incY", incy}})) {
    return;
  }
  if (m == 0 || n == 0 || (alpha == T(0) && beta == T(1))) return;
  if (alpha == T(0)) matrix.columns = 0;  // A and x are then not read
  or_abort(routine, [&] {
    AddmvOptions options(alpha, beta);
    options.conjugate = conjugates(op);
    const View output = vector_of(y, matrix.rows, incy);
    addmv(output, matrix.view(a), vector_of(x, matrix.columns, incx), output, options);
  });
}

template <class T>
void blas_gemm(const char* routine, int order, int op_a, int op_b, int m, int n, int k, T alpha,
               const T* a, int lda, const T* b, int ldb, T beta, T* c, int ldc) {
  const bool by_rows = order == row_major;
  Matrix left(order, op_a, m, k, lda);
  Matrix right(order, op_b, k, n, ldb);
  const Matrix result(order, no_transpose, m, n, ldc);
  if (!obeys(
          routine,
          {order_rule(order), transpose_rule(op_a, 2, "TransA"), transpose_rule(op_b, 3, "TransB"),
           at_least(0, m, by_rows ? 5 : 4, "M"), at_least(0, n, by_rows ? 4 : 5, "N"),
           at_least(0, k, 6, "K"), by_rows ? right.rule(9, "ldb") : left.rule(9, "lda"),
           by_rows ? left.rule(11, "lda") : right.rule(11, "ldb"), result.rule(14, "ldc")})) {
    return;
  }
  if (m == 0 || n == 0 || ((alpha == T(0) || k == 0) && beta == T(1))) return;
  if (alpha == T(0)) left.columns = right.rows = 0;  // A and B are then not read
  or_abort(routine, [&] {
    GemmOptions options(alpha, beta);
    options.op_a = conjugates(op_a) ? HALATION_OP_CONJUGATE : HALATION_OP_NONE;
    options.op_b = conjugates(op_b) ? HALATION_OP_CONJUGATE : HALATION_OP_NONE;
    gemm(left.view(a), right.view(b), result.view(c), result.view(c), options);
  });
}

}  // namespace
}  // namespace halation

// A real factor is passed by value, and a complex one through a pointer, which `value_of` follows.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define HALATION_CBLAS(letter, Element, Factor, value_of)                                          \
  extern "C" HALATION_API void cblas_##letter##gemv(int order, int op, int m, int n, Factor alpha, \
                                                    const Element* a, int lda, const Element* x,   \
                                                    int incx, Factor beta, Element* y, int incy) { \
    halation::blas_gemv(__func__, order, op, m, n, value_of alpha, a, lda, x, incx, value_of beta, \
                        y, incy);                                                                  \
  }                                                                                                \
  extern "C" HALATION_API void cblas_##letter##gemm(                                               \
      int order, int op_a, int op_b, int m, int n, int k, Factor alpha, const Element* a, int lda, \
      const Element* b, int ldb, Factor beta, Element* c, int ldc) {                               \
    halation::blas_gemm(__func__, order, op_a, op_b, m, n, k, value_of alpha, a, lda, b, ldb,      \
                        value_of beta, c, ldc);                                                    \
  }
// NOLINTEND(bugprone-macro-parentheses)

HALATION_CBLAS(s, float, float, )
HALATION_CBLAS(d, double, double, )
HALATION_CBLAS(c, std::complex<float>, const std::complex<float>*, *)
HALATION_CBLAS(z, std::complex<double>, const std::complex<double>*, *)
