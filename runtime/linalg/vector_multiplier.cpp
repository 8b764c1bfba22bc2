// Chooses and launches addmv's kernels. The vector is the left operand, so the matrix is the right
// one transposed: its rows are the output's columns.
#include <algorithm>
#include <bit>
#include <cstdlib>

#include "contract/addmv.h"
#include "contract/kernels.h"
#include "kernels/addmv_table.h"
#include "runtime/linalg/multiply.h"

namespace halation::detail::linalg {
namespace {

namespace schedule = contract::addmv;

struct Tuning {
  int64_t row_k_block, column_k_block;
  int64_t shortest_row_bytes;  // below this, lanes are better spent on rows than along one
};

constexpr Tuning cpu_tuning{16384, 256, schedule::cpu_shortest_row_bytes};
constexpr Tuning cuda_tuning{32768, 256, 32};
// Threads share a row until each has no more words of it than this.
constexpr int64_t vec4s_per_thread = 2;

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
  const bool has_kernel = right.type == HALATION_F32 || right.type == HALATION_F64 ||
                          right.type == HALATION_F16 ||
                          (right.type == HALATION_BF16 && launcher.on_cuda());
  return has_kernel && (right.strides[1] == 1 || !goes_by_rows(launcher, right));
}

const Kernel& kernel_for(int type, bool by_rows, bool aligned) {
  using namespace kernels;
  const auto choose = [&](const Kernel& aligned_rows, const Kernel& rows, const Kernel& columns) {
    return aligned ? &aligned_rows : (by_rows ? &rows : &columns);
  };
  switch (type) {
    case HALATION_F16: return *choose(addmv_f16_aligned_rows, addmv_f16_rows, addmv_f16_columns);
    case HALATION_BF16:
      return *choose(addmv_bf16_aligned_rows, addmv_bf16_rows, addmv_bf16_columns);
    case HALATION_F64: return *choose(addmv_f64_rows, addmv_f64_rows, addmv_f64_columns);
    default: return *choose(addmv_f32_aligned_rows, addmv_f32_rows, addmv_f32_columns);
  }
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
  const int64_t group = std::clamp<int64_t>(
      static_cast<int64_t>(
          std::bit_floor<uint64_t>(product.depth() / contract::vec4 / vec4s_per_thread)),
      schedule::min_group, schedule::threads);
  if (in_groups) {
    const int64_t rows_per_block = int64_t{schedule::threads} * schedule::items / group;
    output = Buffer(output.data, output.type,
                    {{schedule::threads},
                     {ceil_div(rows, rows_per_block), rows_per_block},
                     output.dimensions[1]});
  }
  launcher.for_work(element_count(product.right))
      .run(kernel_for(mat.type, by_rows, aligned),
           {std::countr_zero<uint64_t>(group), alpha, beta, product.addend.has_value(), vec, mat,
            addend, output});
}

void multiply_vectors(Call& call, const Product& product, double alpha, double beta) {
  for (int64_t first = 0; first < product.batch(); first += max_grid_side) {
    launch(call.launcher(),
           product.part(0, first, std::min(max_grid_side, product.batch() - first)), alpha, beta);
  }
}

}  // namespace

// On the CPU a converted tile stays in the last cache. One as small would leave a GPU half idle.
constexpr Multiplier vector_multiplier{k_block,          takes_left, takes_right,
                                       multiply_vectors, 1 << 21,    1 << 25};

}  // namespace halation::detail::linalg
