// Chooses and launches addmv's kernels. The vector is the left operand, so the matrix is the right
// one transposed: its rows are the output's columns.
#include <algorithm>
#include <bit>
#include <cstdlib>

#include "contract/kernels.h"
#include "kernels/addmv_table.h"
#include "runtime/core/copy.h"
#include "runtime/linalg/multiply.h"
#include "schedules/tuning/linalg.h"

namespace halation::detail::linalg {
namespace {

namespace tuned = tuning::linalg::addmv;

using kernels::Addmv;
using kernels::ComplexAddmv;

struct Tuning {
  int64_t row_k_block, column_k_block;
};

const Tuning& tuning_of(const Launcher& launcher) {
  static constexpr Tuning cpu{tuned::cpu::row_k_block, tuned::cpu::column_k_block};
  static constexpr Tuning cuda{tuned::cuda::row_k_block, tuned::cuda::column_k_block};
  return launcher.on_cuda() ? cuda : cpu;
}

// The real numbers in a row of the matrix, and their bytes once widened to the sums' type.
int64_t row_length(const View& right) {
  return right.shape[1] * (is_complex(right.type) ? 2 : 1);
}

int64_t row_bytes(const View& right) {
  return row_length(right) * static_cast<int64_t>(halation_type_size(sum_type(right.type)));
}

bool goes_by_rows(const Launcher& launcher, const View& right) {
  const bool lies_by_rows = right.strides[1] == 1 || right.shape[2] == 1 ||
                            std::abs(right.strides[1]) < std::abs(right.strides[2]);
  return lies_by_rows && (launcher.on_cuda() ? row_bytes(right) >= tuned::cuda::min_row_bytes
                                             : row_length(right) >= tuned::cpu::short_row_lanes);
}

bool has_dense_rows(const Launcher& launcher, const View& right) {
  return right.strides[1] == 1 && goes_by_rows(launcher, right);
}

int64_t k_block(const Launcher& launcher, const Product& product) {
  const Tuning& tuning = tuning_of(launcher);
  if (!goes_by_rows(launcher, product.right)) return tuning.column_k_block;
  return tuning.row_k_block / (is_complex(product.right.type) ? 2 : 1);
}

bool takes_left(const Launcher& /*launcher*/, const Product& product) {
  const View& vec = product.left;
  return (vec.type == HALATION_F32 || vec.type == HALATION_F64 || vec.type == HALATION_I8) &&
         vec.strides[2] == 1;
}

bool takes_right(const Launcher& launcher, const Product& product) {
  const View& right = product.right;
  const bool has_kernel = Addmv::find({.type = right.type}).runs_on(launcher.isa);
  return has_kernel && (right.strides[1] == 1 || !goes_by_rows(launcher, right));
}

bool has_dense_columns(const View& right) {
  return right.strides[2] == 1;
}

bool takes_complex(const Launcher& launcher, const Product& product) {
  return has_dense_columns(product.right) || has_dense_rows(launcher, product.right);
}

Buffer buffer_of_vectors(const View& view) {
  return {view.data, view.type, {{view.shape[2]}, {view.shape[0], view.strides[0]}}};
}

// A complex view, with the parts of each element side by side along a dense axis.
View as_reals(const View& view, int axis) {
  View reals = complex_part(view, 0);
  reals.shape[axis] *= 2;
  reals.strides[axis] = 1;
  return reals;
}

// Dense i8, as i32.
Buffer in_words(Buffer bytes) {
  bytes.type = HALATION_I32;
  bytes.dimensions[0].extent /= sizeof(int32_t);
  for (int axis = 1; axis < bytes.rank; ++axis) {
    bytes.dimensions[axis].stride /= int64_t{sizeof(int32_t)};
  }
  return bytes;
}

// A kernel, and how it shares out the matrix.
template <class Kernel>
struct Launch {
  Launch(const Launcher& launcher, int type, bool by_rows, const Buffer& vec, const Buffer& mat)
      : in_groups(by_rows && launcher.on_cuda()) {
    using Layout = Kernel::Layout;
    const int64_t length = mat.dimensions[0].extent;
    const int run = type == HALATION_I8 ? contract::aligned_bytes : contract::vec4;
    const bool is_short = !launcher.on_cuda() &&
                          length * halation_type_size(sum_type(type)) < contract::cpu_vector_bytes;
    kernel = Kernel::find({.type = type, .layout = Layout::aligned_rows});
    is_aligned = in_groups && kernel && has_aligned_rows(mat, run) && has_aligned_rows(vec, run);
    if (!is_aligned) {
      kernel = Kernel::find({.type = type, .layout = by_rows ? Layout::rows : Layout::columns});
    }
    if (by_rows && is_short) kernel = Kernel::find({.type = type, .layout = Layout::short_rows});
    const int64_t runs = length / (is_aligned ? run : contract::vec4);
    group = std::clamp<uint64_t>(std::bit_floor<uint64_t>(runs / tuned::cuda::vec4s_per_thread),
                                 tuned::cuda::items, tuned::cuda::threads);
  }

  [[nodiscard]] Buffer output(const View& view) const {
    const Buffer vectors = buffer_of_vectors(view);
    if (!in_groups) return vectors;
    const auto rows = static_cast<int64_t>(tuned::cuda::threads / group * tuned::cuda::items);
    return {view.data,
            view.type,
            {{tuned::cuda::threads}, {ceil_div(view.shape[2], rows), rows}, vectors.dimensions[1]}};
  }

  TypedKernel<Kernel> kernel;
  bool in_groups, is_aligned;
  uint64_t group;  // of threads that share a row
};

// A grid has only so many batches. The CPU's kernels take whole groups of rows, or part of one.
void for_each_launch(const Launcher& launcher, const Product& product, bool by_rows,
                     const std::function<void(const Product&)>& launch) {
  const int64_t group = tuned::cpu::rows_at_once / (is_complex(product.right.type) ? 2 : 1);
  const int64_t rest = by_rows && !launcher.on_cuda() ? product.columns() % group : 0;
  const int64_t whole = product.columns() - rest;
  for (int64_t first = 0; first < product.batch(); first += max_grid_side) {
    const Product some = product.part(0, first, std::min(max_grid_side, product.batch() - first));
    if (whole > 0) launch(some.part(2, 0, whole));
    if (rest > 0) launch(some.part(2, whole, rest));
  }
}

void multiply_vectors(Call& call, const Product& whole, double alpha, double beta) {
  const Launcher launcher = call.launcher().for_work(element_count(whole.right));
  const bool by_rows = has_dense_rows(launcher, whole.right);
  for_each_launch(launcher, whole, by_rows, [&](const Product& product) {
    const Buffer vec = buffer_of_vectors(product.left);
    const Buffer mat = buffer_of(transposed(product.right));
    Buffer addend = buffer_of_vectors(product.addend_or_stand_in());
    if (launcher.on_cuda() && !product.addend) addend.dimensions[0].stride = 0;
    const Launch<Addmv> launch(launcher, mat.type, by_rows, vec, mat);
    const bool is_words = launch.is_aligned && mat.type == HALATION_I8;
    launcher.run(launch.kernel, {.group_bits = std::countr_zero(launch.group),
                                 .alpha = alpha,
                                 .beta = beta,
                                 .has_addend = product.addend.has_value(),
                                 .left = is_words ? in_words(vec) : vec,
                                 .right = is_words ? in_words(mat) : mat,
                                 .addend = addend,
                                 .output = launch.output(product.output)});
  });
}

// [batch, 1, 2 * length], with each element's parts in their order or the other.
View dense_parts(Call& call, const View& vectors, bool swaps) {
  View parts = complex_part(vectors, swaps ? 1 : 0);
  parts.shape[1] = parts.shape[2];
  parts.strides[1] = parts.strides[2];
  parts.shape[2] = 2;
  parts.strides[2] = swaps ? -1 : 1;
  const View dense = call.scratch(parts.type, {parts.shape[0], parts.shape[1], 2});
  copy(call.launcher(), parts, dense);
  return dense_view(dense.data, dense.type, {parts.shape[0], 1, 2 * parts.shape[1]});
}

void multiply_complex(Call& call, const Product& whole, int64_t pitch) {
  const Launcher launcher = call.launcher().for_work(2 * element_count(whole.right));
  // What is too short a row for the other kernels is the end of a long one.
  const bool by_rows = has_dense_rows(launcher, whole.right) || !has_dense_columns(whole.right);
  for_each_launch(launcher, whole, by_rows, [&](const Product& product) {
    const View& left = product.left;
    const Buffer vec = buffer_of_vectors(left.strides[2] == 1 ? as_reals(left, 2)
                                                              : dense_parts(call, left, false));
    const Buffer mat = buffer_of(transposed(as_reals(product.right, by_rows ? 1 : 2)));
    const Launch<ComplexAddmv> launch(launcher, left.type, by_rows, vec, mat);
    ComplexAddmv arguments{.group_bits = std::countr_zero(launch.group),
                           .vec = vec,
                           .swapped = buffer_of_vectors(dense_parts(call, left, true)),
                           .mat = mat,
                           .output = {}};
    for (View plane = product.output; Buffer& output : arguments.output) {
      output = launch.output(plane);
      plane.data = element_at(plane, pitch);
    }
    launcher.run(launch.kernel, arguments);
  });
}

}  // namespace

constexpr Multiplier vector_multiplier{.k_block = k_block,
                                       .takes_left = takes_left,
                                       .takes_right = takes_right,
                                       .multiply = multiply_vectors,
                                       .i8_sum_type = HALATION_I32,
                                       .cpu_tile = tuned::cpu::scratch_elements,
                                       .cuda_tile = tuned::cuda::scratch_elements,
                                       .takes_complex = takes_complex,
                                       .multiply_complex = multiply_complex};

}  // namespace halation::detail::linalg
