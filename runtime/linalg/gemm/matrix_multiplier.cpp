// Small matrices are multiplied as they lie. Others are packed a block at a time, which also takes
// care of their strides and edges.
#include "runtime/linalg/gemm/matrix_multiplier.h"

#include <algorithm>
#include <bit>

#include "contract/kernels.h"
#include "kernels/gemm_table.h"
#include "schedules/tuning/linalg.h"

namespace halation::detail::linalg {
namespace {

namespace tuned = tuning::linalg::gemm;

using kernels::Gemm;
using tuned::Panels;

struct Tuning {
  int64_t block_depth;     // of the sum
  int64_t block_elements;  // of each packed operand
  int64_t busy_outputs;    // with fewer, the sum is cut into K blocks to keep the device busy
};

constexpr Tuning cpu_tuning{tuned::cpu::block_depth, tuned::cpu::block_elements,
                            tuned::cpu::busy_outputs};
constexpr Tuning cuda_tuning{tuned::cuda::block_depth, tuned::cuda::block_elements,
                             tuned::cuda::busy_outputs};

const Tuning& tuning_of(const Launcher& launcher) {
  return launcher.on_cuda() ? cuda_tuning : cpu_tuning;
}

int64_t k_block(const Launcher& launcher, const Product& product) {
  const int64_t k_blocks =
      ceil_div(tuning_of(launcher).busy_outputs, element_count(product.output));
  const int64_t fewest = ceil_div(std::max<int64_t>(1, product.depth()), tuned::max_k_block);
  const int64_t even = ceil_div(product.depth(), std::max(k_blocks, fewest));
  return std::max(tuned::min_k_block, round_up(even, tuned::cuda::panels.depth_multiple));
}

bool needs_no_converting(const View& view) {
  return view.type == HALATION_F32 || view.type == HALATION_F64;
}

bool is_small(const Launcher& launcher, const Product& product) {
  const int64_t shorter = std::min(product.rows(), product.columns());
  const int64_t longer = std::max(product.rows(), product.columns());
  if (launcher.on_cuda()) {
    return shorter <= tuned::cuda::max_direct_short_side ||
           longer <= tuned::cuda::max_direct_side ||
           element_count(product.output) <= tuned::cuda::max_direct_outputs;
  }
  return product.right.strides[2] == 1 && product.columns() > 1 &&
         product.columns() <= std::ranges::max(tuned::cpu::small_widths) &&
         (longer <= tuned::cpu::max_small_side || product.depth() <= tuned::cpu::max_small_depth);
}

// Packing converts, so what is packed is not copied first.
bool takes(const Launcher& launcher, const Product& product) {
  return needs_no_converting(product.left) ||
         (kernels::Pack::find({.type = product.left.type}) && !is_small(launcher, product));
}

void multiply_small_on_cpu(const Launcher& launcher, const Product& product, double alpha,
                           double beta) {
  // Threads share a batch, so a tall product is made one.
  constexpr int64_t rows = tuned::cpu::small_rows;
  if (product.batch() == 1 && product.rows() >= 2 * rows) {
    const int64_t count = product.rows() / rows;
    Product pieces = product.part(1, 0, rows);
    pieces.right.shape[0] = count;
    pieces.right.strides[0] = 0;
    for (View* view : {&pieces.left, &pieces.output, pieces.addend ? &*pieces.addend : nullptr}) {
      if (view == nullptr) continue;
      view->shape[0] = count;
      view->strides[0] = rows * view->strides[1];
    }
    multiply_small_on_cpu(launcher, pieces, alpha, beta);
    if (const int64_t rest = product.rows() % rows; rest > 0) {
      multiply_small_on_cpu(launcher, product.part(1, count * rows, rest), alpha, beta);
    }
    return;
  }
  using enum kernels::SmallGemm::Layout;
  constexpr std::array layouts{width3,  width4,  width7,  width8,  width15,
                               width16, width24, width32, width48, width64};
  const auto& widths = tuned::cpu::small_widths;
  static_assert(layouts.size() == std::size(widths));
  const int type = product.left.type;
  const auto bytes =
      static_cast<int64_t>(halation_type_size(type)) * product.rows() * product.depth();
  launcher.run(
      kernels::SmallGemm::find(
          {.type = type,
           .layout = layouts[std::ranges::lower_bound(widths, product.columns()) - widths]}),
      {.ahead = ceil_div(tuned::cpu::small_bytes_ahead, bytes),
       .alpha = alpha,
       .beta = beta,
       .has_addend = product.addend.has_value(),
       .left = buffer_of(product.left),
       .right = buffer_of(product.right),
       .addend = buffer_of(product.addend_or_stand_in()),
       .output = buffer_of(product.output)});
}

void multiply_small_on_cuda(const Launcher& launcher, const Product& product, double alpha,
                            double beta) {
  const std::array buffers{buffer_of(product.left), buffer_of(product.right),
                           buffer_of(product.addend_or_stand_in()), buffer_of(product.output)};
  const auto in_vec4s = [](const Buffer& buffer) {
    return has_aligned_rows(buffer, contract::vec4);
  };
  const int type = product.left.type;
  TypedKernel<Gemm> kernel = Gemm::find({.type = type, .layout = Gemm::Layout::aligned});
  if (!kernel.runs_on(launcher.isa) || !std::ranges::all_of(buffers, in_vec4s)) {
    kernel = Gemm::find({.type = type, .layout = Gemm::Layout::direct});
  }
  launcher.run(kernel, {.alpha = alpha,
                        .beta = beta,
                        .has_addend = product.addend.has_value(),
                        .left = buffers[0],
                        .right = buffers[1],
                        .addend = buffers[2],
                        .output = buffers[3]});
}

// The size of each of the fewest equal chunks of at most about `limit`.
int64_t chunk_size(int64_t extent, int64_t limit, int64_t multiple) {
  return round_up(ceil_div(extent, ceil_div(extent, std::max<int64_t>(1, limit))), multiple);
}

// `source` is [batch, steps, lines].
Buffer pack(const Launcher& launcher, const View& source, int width, int multiple,
            int depth_multiple, void* memory) {
  const int64_t depth = round_up(source.shape[1], depth_multiple);
  const int64_t panels = round_up(source.shape[2], multiple) / width;
  const Buffer packed(memory, sum_type(source.type),
                      {{width},
                       {depth, width},
                       {panels, depth * width},
                       {source.shape[0], panels * depth * width}});
  launcher.for_work(element_count(source))
      .run(kernels::Pack::find({.type = source.type}),
           {.width = width, .source = buffer_of(source), .output = packed});
  return packed;
}

void multiply_packed(Call& call, const Launcher& launcher, const Product& product, double alpha,
                     double beta) {
  const int type = product.output.type;
  const Tuning& tuning = tuning_of(launcher);
  const Panels panels = launcher.on_cuda()
                            ? tuned::cuda::panels
                            : tuned::cpu::panels(static_cast<int>(halation_type_size(type)));
  const int64_t depth = chunk_size(product.depth(), tuning.block_depth, panels.depth_multiple);
  const int64_t lines = tuning.block_elements / depth;
  const int64_t rows = chunk_size(product.rows(), lines, panels.left_width);
  const int64_t columns = chunk_size(product.columns(), lines, panels.column_multiple);
  const int64_t batch = chunk_size(product.batch(), lines / std::max(rows, columns), 1);
  void* left_memory = call.scratch(type, {batch, rows, depth}).data;
  void* right_memory = call.scratch(type, {batch, columns, depth}).data;

  const auto for_each_part = [](const Product& whole, int axis, int64_t size, const auto& visit) {
    const int64_t extent = whole.output.shape[axis];
    for (int64_t first = 0; first < extent; first += size) {
      visit(whole.part(axis, first, std::min(size, extent - first)));
    }
  };
  for_each_part(product, 0, batch, [&](const Product& group) {
    for_each_part(group, 2, columns, [&](const Product& strip) {
      for (int64_t first = 0; first < product.depth(); first += depth) {
        Product k_slice = strip.k_range(first, std::min(depth, product.depth() - first));
        if (first > 0) k_slice.addend = k_slice.output;
        const Buffer right = pack(launcher, k_slice.right, panels.right_width,
                                  panels.column_multiple, panels.depth_multiple, right_memory);
        for_each_part(k_slice, 1, rows, [&](const Product& block) {
          const Buffer left = pack(launcher, transposed(block.left), panels.left_width,
                                   panels.left_width, panels.depth_multiple, left_memory);
          launcher.run(Gemm::find({.type = type, .layout = Gemm::Layout::packed}),
                       {.alpha = alpha,
                        .beta = first > 0 ? 1.0 : beta,
                        .has_addend = block.addend.has_value(),
                        .left = left,
                        .right = right,
                        .addend = buffer_of(block.addend_or_stand_in()),
                        .output = buffer_of(block.output)});
        });
      }
    });
  });
}

void multiply_matrices(Call& call, const Product& product, double alpha, double beta) {
  const Launcher launcher =
      call.launcher().for_work(element_count(product.output) *
                               ceil_div(product.depth(), tuned::multiply_adds_per_operation));
  if (needs_no_converting(product.left) && needs_no_converting(product.right) &&
      is_small(launcher, product)) {
    (launcher.on_cuda() ? multiply_small_on_cuda : multiply_small_on_cpu)(launcher, product, alpha,
                                                                          beta);
  } else {
    multiply_packed(call, launcher, product, alpha, beta);
  }
}

}  // namespace

constexpr Multiplier matrix_multiplier{k_block,
                                       takes,
                                       takes,
                                       multiply_matrices,
                                       HALATION_F32,
                                       tuned::cpu::scratch_elements,
                                       tuned::cuda::scratch_elements};

}  // namespace halation::detail::linalg
