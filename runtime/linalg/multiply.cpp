// The output is cut into tiles, and each one's sum into K blocks. Kernels multiply real numbers:
// a complex number is two parts, and so is an i32, whose 16-bit halves multiply exactly in
// f64. generators/linalg/epilogue.h puts the K blocks and the parts together.
#include "runtime/linalg/multiply.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/core/blocks.h"
#include "runtime/core/copy.h"
#include "runtime/linalg/epilogue.h"
#include "schedules/tuning/linalg.h"

namespace halation::detail::linalg {
namespace {

// So many products of i8 add up to at most 2^24, which f32 holds exactly.
constexpr int64_t exact_f32_terms = 1024;
using tuning::linalg::tile_multiple;

View part_of(const View& view, int index) {
  if (view.type == HALATION_I32)
    return half_of(view, index, index == 0 ? HALATION_U16 : HALATION_I16);
  return is_complex(view.type) ? complex_part(view, index) : view;
}

// An axis of extent 1 gets the stride that lets the most kernels take it.
View with_plain_strides(View view) {
  for (int axis = 0; axis < 3; ++axis) {
    if (view.shape[axis] == 1) view.strides[axis] = axis == 2 ? 1 : 0;
  }
  return view;
}

// With the output's dense axis last.
Product oriented(Product product) {
  const View& output = product.output;
  if (product.rows() > 1 &&
      (product.columns() == 1 || std::abs(output.strides[1]) < std::abs(output.strides[2]))) {
    product = product.transposed();
  }
  for (View* view : {&product.left, &product.right, &product.output}) {
    *view = with_plain_strides(*view);
  }
  if (product.addend) product.addend = with_plain_strides(*product.addend);
  return product;
}

class Tiles {
 public:
  Tiles(Call& call, const Multiplier& multiplier, const Product& whole, const Factors& factors)
      : call_(&call),
        multiplier_(&multiplier),
        factors_(factors),
        type_(whole.left.type),
        sum_type_(type_ == HALATION_I8 ? multiplier.i8_sum_type : sum_type(type_)),
        parts_(part_count(type_)),
        budget_(call.launcher().on_cuda() ? multiplier.cuda_tile : multiplier.cpu_tile) {
    const Launcher& launcher = call.launcher();
    const int64_t longest =
        type_ == HALATION_I8 && is_float(sum_type_) ? exact_f32_terms : block_limit;
    k_block_ = std::max<int64_t>(
        1, std::min({whole.depth(), longest, multiplier.k_block(launcher, whole)}));
    k_blocks_ = std::max<int64_t>(1, ceil_div(whole.depth(), k_block_));
    // With nothing to add up the result is beta * addend, even where alpha is not finite.
    if (whole.depth() == 0) factors_.alpha = {};
    needs_epilogue_ = !is_float(type_) || whole.depth() != k_block_ || factors_.on_device();
    if (needs_epilogue_) stored_ = call.scratch(HALATION_C128, {2});
    if (factors_.on_device()) store_factors(launcher, factors_, stored_);

    const auto is_far = [&](int64_t stride) {
      return std::abs(stride) > inner_axis_limit / k_block_;
    };
    Product real = whole;
    real.left = part_of(whole.left, 0);
    real.right = part_of(whole.right, 0);
    in_one_pass_ = is_complex(type_) && multiplier.takes_complex != nullptr &&
                   multiplier.takes_complex(launcher, whole) && !is_far(real.right.strides[1]);
    converts_left_ =
        in_one_pass_ || !multiplier.takes_left(launcher, real) || is_far(real.left.strides[2]);
    converts_right_ =
        !in_one_pass_ && (!multiplier.takes_right(launcher, real) || is_far(real.right.strides[1]));
  }

  void cover(const Product& product) const {
    const int axis = axis_to_cut(product);
    if (axis < 0) {
      call_->with_reusable_scratch([&] { run_tile(product); });
      return;
    }
    const int64_t extent = product.output.shape[axis];
    const int64_t half = extent > tile_multiple ? round_up(extent / 2, tile_multiple) : extent / 2;
    cover(product.part(axis, 0, half));
    cover(product.part(axis, half, extent - half));
  }

 private:
  // The K blocks of a tile's operands that fit scratch together, and that 32-bit offsets reach.
  [[nodiscard]] int64_t k_blocks_at_once(const Product& tile) const {
    const auto fitting = [&](bool converts, int64_t lines, int64_t stride) {
      const int64_t limit = (converts ? budget_ : block_limit) / parts_;
      const int64_t addressable =
          inner_axis_limit / std::max<int64_t>(1, std::abs(stride) * parts_);
      return std::min(limit / tile.batch() / lines, converts ? limit : addressable) / k_block_;
    };
    return std::min(fitting(converts_left_, tile.rows(), tile.left.strides[2]),
                    fitting(converts_right_, tile.columns(), tile.right.strides[1]));
  }

  // -1 where the tile is small enough.
  [[nodiscard]] int axis_to_cut(const Product& tile) const {
    std::array<int64_t, 3> spans{};
    const auto add_spans = [&](const View& view, int summed_axis) {
      for (int axis = 0; axis < 3; ++axis) {
        if (axis == summed_axis || view.shape[axis] == 1) continue;
        spans[axis] = std::max(spans[axis], view.shape[axis] * std::abs(view.strides[axis]));
      }
    };
    if (!converts_left_) add_spans(tile.left, 2);
    if (!converts_right_) add_spans(tile.right, 1);
    add_spans(tile.output, -1);
    if (tile.addend) add_spans(*tile.addend, -1);
    if (spans[0] + spans[1] + spans[2] > block_limit / parts_) {
      return static_cast<int>(std::ranges::max_element(spans) - spans.begin());
    }

    const int64_t outputs = element_count(tile.output);
    const bool uses_scratch = needs_epilogue_ || !suits_kernel(tile.output) ||
                              (tile.addend && !suits_kernel(*tile.addend));
    const bool fits = !uses_scratch || outputs <= budget_ / k_blocks_ / parts_ / parts_;
    if (outputs == 1 || (fits && k_blocks_at_once(tile) > 0)) return -1;
    if (tile.batch() > 1) return 0;
    return tile.rows() > tile.columns() ? 1 : 2;
  }

  [[nodiscard]] bool suits_kernel(const View& view) const {
    return view.type == result_type(type_) && view.strides[2] == 1;
  }

  [[nodiscard]] View dense_result(const Product& tile) const {
    return call_->scratch(result_type(type_), {tile.batch(), tile.rows(), tile.columns()});
  }

  void run_tile(Product tile) const {
    const View output = tile.output;
    if (!suits_kernel(output)) tile.output = dense_result(tile);
    if (tile.addend && !suits_kernel(*tile.addend)) {
      const View dense = dense_result(tile);
      copy(call_->launcher(), *tile.addend, dense);
      tile.addend = dense;
    }
    if (needs_epilogue_) {
      epilogue(call_->launcher(), tile, partial_products(tile), factors_, stored_);
    } else {
      tile.left = operand(tile.left, 0, converts_left_);
      tile.right = operand(tile.right, 0, converts_right_);
      multiplier_->multiply(*call_, tile, factors_.alpha.value.real(), factors_.beta.value.real());
    }
    if (!suits_kernel(output)) copy(call_->launcher(), tile.output, output);
  }

  [[nodiscard]] View operand(const View& view, int part, bool converts) const {
    const View real = part_of(view, part);
    if (!converts) return real;
    // Each matrix stays stored by rows or by columns, and follows the one before.
    View model = real;
    model.strides[0] = INT64_MAX;
    const int type = is_float(sum_type_) ? sum_type_ : type_;
    const View dense = with_plain_strides(call_->scratch_like(model, type));
    copy(call_->launcher(), real, dense);
    return dense;
  }

  // [plane * K blocks + K block, batch, rows, columns].
  [[nodiscard]] View partial_products(const Product& tile) const {
    const View products = call_->scratch(
        sum_type_, {k_blocks_ * parts_ * parts_, tile.batch(), tile.rows(), tile.columns()});
    if (tile.depth() == 0) call_->zero(products);
    const int64_t most = k_blocks_at_once(tile);
    for (int64_t first = 0; first * k_block_ < tile.depth(); first += most) {
      const int64_t begin = first * k_block_;
      const Product chunk = tile.k_range(begin, std::min(most * k_block_, tile.depth() - begin));
      View target = tile.output;
      target.type = products.type;
      target.data = element_at(products, first * products.strides[0]);
      std::copy_n(products.strides + 1, 3, target.strides);
      call_->with_reusable_scratch([&] {
        multiply_parts({chunk.left, chunk.right, std::nullopt, target}, products.strides[0]);
      });
    }
    return products;
  }

  // The output is the first K block of the first plane.
  void multiply_parts(const Product& chunk, int64_t pitch) const {
    if (in_one_pass_) {
      multiply_k_blocks(chunk, pitch);
      return;
    }
    std::array<View, 2> lefts{};
    for (int part = 0; part < parts_; ++part) {
      lefts[part] = operand(chunk.left, part, converts_left_);
    }
    for (int right_part = 0; right_part < parts_; ++right_part) {
      const View right = operand(chunk.right, right_part, converts_right_);
      for (int part = 0; part < parts_; ++part) {
        View plane = chunk.output;
        plane.data = element_at(plane, ((part * parts_) + right_part) * k_blocks_ * pitch);
        multiply_k_blocks({lefts[part], right, std::nullopt, plane}, pitch);
      }
    }
  }

  // Each K block's output lies `pitch` after the one before. Whole K blocks are a batch of their
  // own where they outnumber the products.
  void multiply_k_blocks(const Product& chunk, int64_t pitch) const {
    const auto run = [&](const Product& product) {
      call_->with_reusable_scratch([&] {
        if (in_one_pass_) {
          multiplier_->multiply_complex(*call_, product, k_blocks_ * pitch);
        } else {
          multiplier_->multiply(*call_, product, 1, 0);
        }
      });
    };
    const int64_t whole = chunk.depth() / k_block_;
    const bool batches_k_blocks = whole > chunk.batch();
    for (int64_t index = 0; batches_k_blocks && index < chunk.batch(); ++index) {
      Product k_blocks = chunk.part(0, index, 1).k_range(0, k_block_);
      k_blocks.left.shape[0] = k_blocks.right.shape[0] = k_blocks.output.shape[0] = whole;
      k_blocks.left.strides[0] = k_block_ * chunk.left.strides[2];
      k_blocks.right.strides[0] = k_block_ * chunk.right.strides[1];
      k_blocks.output.strides[0] = pitch;
      run(k_blocks);
    }
    for (int64_t index = batches_k_blocks ? whole : 0; index * k_block_ < chunk.depth(); ++index) {
      Product k_block =
          chunk.k_range(index * k_block_, std::min(k_block_, chunk.depth() - (index * k_block_)));
      k_block.output.data = element_at(chunk.output, index * pitch);
      run(k_block);
    }
  }

  Call* call_;
  const Multiplier* multiplier_;
  Factors factors_;
  View stored_{};
  int type_, sum_type_, parts_;
  int64_t budget_, k_block_, k_blocks_;
  bool needs_epilogue_, in_one_pass_, converts_left_, converts_right_;
};

}  // namespace

void multiply(Call& call, const Multiplier& multiplier, const Product& product,
              const Factors& factors) {
  if (element_count(product.output) == 0) return;
  const Product turned = oriented(product);
  call.with_reusable_scratch([&] {
    Tiles(call, turned.rows() == 1 ? vector_multiplier : multiplier, turned, factors).cover(turned);
  });
}

}  // namespace halation::detail::linalg
