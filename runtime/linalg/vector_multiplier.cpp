// Chooses and launches addmv's kernels. The vector is the left operand, so the matrix is the right
// one transposed: its rows are the output's columns.
#include <algorithm>
#include <bit>
#include <cstdlib>

#include "contract/kernels.h"
#include "kernels/addmv_table.h"
#include "runtime/linalg/multiply.h"
#include "schedules/tuning/linalg.h"

namespace halation::detail::linalg {
namespace {

namespace tuned = tuning::linalg::addmv;

using kernels::Addmv;

struct Tuning {
  int64_t row_k_block, column_k_block;
  int64_t shortest_row_bytes;  // the CPU's kernel takes none shorter than its widest vector
};

constexpr Tuning cpu_tuning{tuned::cpu::row_k_block, tuned::cpu::column_k_block,
                            contract::cpu_vector_bytes};
constexpr Tuning cuda_tuning{tuned::cuda::row_k_block, tuned::cuda::column_k_block,
                             tuned::cuda::min_row_bytes};

const Tuning& tuning_of(const Launcher& launcher) {
  return launcher.on_cuda() ? cuda_tuning : cpu_tuning;
}

bool goes_by_rows(const Launcher& launcher, const View& right) {
  const auto bytes = static_cast<int64_t>(halation_type_size(sum_type(right.type)));
  const bool lies_by_rows = right.strides[1] == 1 || right.shape[2] == 1 ||
                            std::abs(right.strides[1]) < std::abs(right.strides[2]);
  return lies_by_rows && right.shape[1] * bytes >= tuning_of(launcher).shortest_row_bytes;
}

int64_t k_block(const Launcher& launcher, const Product& product) {
  const Tuning& tuning = tuning_of(launcher);
  return goes_by_rows(launcher, product.right) ? tuning.row_k_block : tuning.column_k_block;
}

bool takes_left(const Launcher& /*launcher*/, const View& vec) {
  return (vec.type == HALATION_F32 || vec.type == HALATION_F64) && vec.strides[2] == 1;
}

bool takes_right(const Launcher& launcher, const View& right) {
  const bool has_kernel = Addmv::find({.type = right.type}).runs_on(launcher.isa);
  return has_kernel && (right.strides[1] == 1 || !goes_by_rows(launcher, right));
}

TypedKernel<Addmv> kernel_for(int type, bool by_rows, bool aligned) {
  using enum Addmv::Layout;
  const TypedKernel<Addmv> wide = Addmv::find({.type = type, .layout = aligned_rows});
  return aligned && wide ? wide : Addmv::find({.type = type, .layout = by_rows ? rows : columns});
}

Buffer buffer_of_vectors(const View& view) {
  return {view.data, view.type, {{view.shape[2]}, {view.shape[0], view.strides[0]}}};
}

void launch(const Launcher& launcher, const Product& product, double alpha, double beta) {
  const int64_t rows = product.columns();
  const Buffer vec = buffer_of_vectors(product.left);
  const Buffer mat = buffer_of(transposed(product.right));
  Buffer addend = buffer_of_vectors(product.addend_or_stand_in());
  Buffer output = buffer_of_vectors(product.output);
  if (launcher.on_cuda() && !product.addend) addend.dimensions[0].stride = 0;

  const bool by_rows = product.right.strides[1] == 1 && goes_by_rows(launcher, product.right);
  const bool in_groups = by_rows && launcher.on_cuda();
  const bool aligned =
      in_groups && has_aligned_rows(mat, contract::vec4) && has_aligned_rows(vec, contract::vec4);
  const int64_t group =
      std::clamp<int64_t>(static_cast<int64_t>(std::bit_floor<uint64_t>(
                              product.depth() / contract::vec4 / tuned::cuda::vec4s_per_thread)),
                          tuned::cuda::items, tuned::cuda::threads);
  if (in_groups) {
    const int64_t rows_per_block = int64_t{tuned::cuda::threads} * tuned::cuda::items / group;
    output = Buffer(output.data, output.type,
                    {{tuned::cuda::threads},
                     {ceil_div(rows, rows_per_block), rows_per_block},
                     output.dimensions[1]});
  }
  launcher.for_work(element_count(product.right))
      .run(kernel_for(mat.type, by_rows, aligned), {.group_bits = std::countr_zero<uint64_t>(group),
                                                    .alpha = alpha,
                                                    .beta = beta,
                                                    .has_addend = product.addend.has_value(),
                                                    .left = vec,
                                                    .right = mat,
                                                    .addend = addend,
                                                    .output = output});
}

void multiply_vectors(Call& call, const Product& product, double alpha, double beta) {
  for (int64_t first = 0; first < product.batch(); first += max_grid_side) {
    launch(call.launcher(),
           product.part(0, first, std::min(max_grid_side, product.batch() - first)), alpha, beta);
  }
}

}  // namespace

constexpr Multiplier vector_multiplier{k_block,
                                       takes_left,
                                       takes_right,
                                       multiply_vectors,
                                       tuned::cpu::scratch_elements,
                                       tuned::cuda::scratch_elements};

}  // namespace halation::detail::linalg
