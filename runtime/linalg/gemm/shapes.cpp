#include "runtime/linalg/gemm/shapes.h"

#include <algorithm>
#include <utility>

#include "runtime/core/blocks.h"
#include "runtime/core/error.h"

namespace halation::detail::linalg {
namespace {

bool transposes(const View& view, int32_t op) {
  return view.rank > 1 && (op == HALATION_OP_TRANSPOSE || op == HALATION_OP_CONJUGATE_TRANSPOSE);
}

View with_axis(View view, int axis) {
  for (int64_t* numbers : {view.shape, view.strides}) {
    std::copy_backward(numbers + axis, numbers + view.rank, numbers + view.rank + 1);
  }
  ++view.rank;
  view.shape[axis] = 1;
  view.strides[axis] = 0;
  return view;
}

// `missing` is the axis that a vector lacks.
View as_factor(const View& view, const char* name, int32_t op, int missing) {
  if (view.rank == 0) refuse(name, " has shape []; it needs 1 axis or more");
  if (view.rank == 1) return with_axis(view, missing);
  return transposes(view, op) ? transposed(view) : view;
}

// The rows of a batch that shares its right factor are one matrix, where they lie evenly.
Product with_batch_as_rows(const Product& product) {
  if (product.batch() < 2 || product.right.strides[0] != 0) return product;
  Product tall = product;
  tall.right.shape[0] = 1;
  for (View* view : {&tall.left, &tall.output, tall.addend ? &*tall.addend : nullptr}) {
    if (view == nullptr) continue;
    if (view->shape[1] == 1) view->strides[1] = view->strides[0];
    if (view->strides[0] != view->shape[1] * view->strides[1]) return product;
    view->shape[1] *= std::exchange(view->shape[0], 1);
    view->strides[0] = 0;
  }
  return tall;
}

}  // namespace

MatmulShapes::MatmulShapes(const View& a, const View& b, const halation_gemm_options& options)
    : left_(as_factor(a, "a", options.op_a, 0)),
      right_(as_factor(b, "b", options.op_b, 1)),
      has_rows_(a.rank > 1),
      has_columns_(b.rank > 1) {
  const auto refuse_pair = [&](const auto&... why) {
    refuse("a has shape ", shape_text(a), transposes(a, options.op_a) ? ", transposed," : "",
           " and b has ", shape_text(b), transposes(b, options.op_b) ? ", transposed" : "", ", so ",
           why...);
  };
  while (left_.rank < right_.rank) left_ = with_axis(left_, 0);
  while (right_.rank < left_.rank) right_ = with_axis(right_, 0);
  const int rows = left_.rank - 2;
  if (left_.shape[rows + 1] != right_.shape[rows]) {
    refuse_pair(left_.shape[rows + 1], " columns meet ", right_.shape[rows],
                " rows; they must be as many");
  }
  for (int axis = 0; axis < rows; ++axis) {
    if (left_.shape[axis] == right_.shape[axis]) continue;
    View& single = left_.shape[axis] == 1 ? left_ : right_;
    if (single.shape[axis] != 1) {
      refuse_pair("their batches differ; along each axis they must be as long, or one must be 1");
    }
    single.shape[axis] = left_.shape[axis] * right_.shape[axis];
    single.strides[axis] = 0;
  }
}

View MatmulShapes::result(int type) const {
  std::vector<int64_t> shape(left_.shape, left_.shape + left_.rank - (has_rows_ ? 1 : 2));
  if (has_columns_) shape.push_back(right_.shape[right_.rank - 1]);
  return halation_dense_view(nullptr, static_cast<halation_type>(type),
                             static_cast<halation_device>(left_.device),
                             static_cast<int>(shape.size()), shape.data());
}

View MatmulShapes::as_matrices(View view) const {
  if (!has_columns_) view = with_axis(view, view.rank);
  return has_rows_ ? view : with_axis(view, view.rank - 1);
}

void for_each_batch(const Product& whole, const std::function<void(const Product&)>& visit) {
  std::array views{whole.output, whole.left, whole.right, whole.addend.value_or(whole.output)};
  const int rows = whole.output.rank - 2;
  for (View& view : views) view.rank = rows;
  if (element_count(views[0]) == 0) return;
  std::vector<Axis> axes = merged(axes_of(views));
  // A kernel takes the longest.
  Axis batch;
  if (const auto longest = std::ranges::max_element(axes, {}, &Axis::extent);
      longest != axes.end()) {
    batch = *longest;
    axes.erase(longest);
  }
  for_each_block(axes, 1, 1, [&](const Block& block) {
    const auto part = [&](int operand) {
      View view = views[operand];
      view.data = element_at(view, block.offsets[operand]);
      view.rank = 3;
      for (const int axis : {1, 2}) {
        view.shape[axis] = views[operand].shape[rows + axis - 1];
        view.strides[axis] = views[operand].strides[rows + axis - 1];
      }
      view.shape[0] = batch.extent;
      view.strides[0] = batch.strides[operand];
      return as_batch(view);
    };
    visit(
        with_batch_as_rows({part(1), part(2), whole.addend ? std::optional(part(3)) : std::nullopt,
                            part(0), whole.conjugate_left, whole.conjugate_right}));
  });
}

}  // namespace halation::detail::linalg
