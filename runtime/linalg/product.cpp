#include "runtime/linalg/product.h"

#include <algorithm>
#include <string>
#include <vector>

#include "runtime/core/error.h"

namespace halation::detail::linalg {
namespace {

// From the type itself up to its result_type(). It is empty for a type that is not multiplied.
std::vector<int> output_types(int type) {
  switch (type) {
    case HALATION_I8: return {type, HALATION_I32, HALATION_I64};
    case HALATION_I32: return {type, HALATION_I64};
    case HALATION_F16:
    case HALATION_BF16: return {type, HALATION_F32};
    default: return is_float(type) || is_complex(type) ? std::vector{type} : std::vector<int>{};
  }
}

}  // namespace

View Product::addend_or_stand_in() const {
  View first_row = output;
  first_row.strides[0] = first_row.strides[1] = 0;
  return addend.value_or(first_row);
}

Product Product::transposed() const {
  return {linalg::transposed(right),
          linalg::transposed(left),
          addend ? std::optional(linalg::transposed(*addend)) : std::nullopt,
          linalg::transposed(output),
          conjugate_right,
          conjugate_left};
}

Product Product::part(int axis, int64_t begin, int64_t count) const {
  Product chunk = *this;
  if (axis != 2) chunk.left = slice(left, axis, begin, count);
  if (axis != 1) chunk.right = slice(right, axis, begin, count);
  if (addend) chunk.addend = slice(*addend, axis, begin, count);
  chunk.output = slice(output, axis, begin, count);
  return chunk;
}

Product Product::k_range(int64_t begin, int64_t count) const {
  Product chunk = *this;
  chunk.left = slice(left, 2, begin, count);
  chunk.right = slice(right, 1, begin, count);
  return chunk;
}

void check_types(std::span<const Operand> operands) {
  const Operand& first = operands[0];
  const char* name = halation_type_name(first.view.type);
  const std::vector<int> allowed = output_types(first.view.type);
  if (allowed.empty()) {
    fail(HALATION_UNSUPPORTED, first.name, " is ", name,
         "; products take f32, f64, f16, bf16, i8, i32, c64 or c128");
  }
  if (operands[1].view.type != first.view.type) {
    refuse(operands[1].name, " is ", halation_type_name(operands[1].view.type), " and ", first.name,
           " is ", name, "; they must have one type");
  }
  for (const Operand& operand : operands.subspan(2)) {
    if (std::ranges::count(allowed, operand.view.type) > 0) continue;
    std::string names;
    for (const int type : allowed)
      (names += names.empty() ? "" : " or ") += halation_type_name(type);
    refuse(operand.name, " is ", halation_type_name(operand.view.type), " and ", first.name, " is ",
           name, "; it must be ", names);
  }
}

int result_type(int type) {
  if (is_complex(type)) return type;
  return is_float(type) ? sum_type(type) : HALATION_I64;
}

int sum_type(int type) {
  const bool is_wide = type == HALATION_F64 || type == HALATION_C128 || type == HALATION_I32;
  return is_wide ? HALATION_F64 : HALATION_F32;
}

int part_count(int type) {
  return is_complex(type) || type == HALATION_I32 ? 2 : 1;
}

View transposed(View view) {
  std::swap(view.shape[view.rank - 2], view.shape[view.rank - 1]);
  std::swap(view.strides[view.rank - 2], view.strides[view.rank - 1]);
  return view;
}

View as_batch(const View& view) {
  View batch = view;
  batch.rank = 3;
  for (int axis = 0; axis < 3; ++axis) {
    const int own = axis - (3 - view.rank);
    batch.shape[axis] = own < 0 ? 1 : view.shape[own];
    batch.strides[axis] = batch.shape[axis] == 1 ? 0 : view.strides[own];
  }
  return batch;
}

std::optional<View> broadcast_to(const View& view, const View& model) {
  if (view.rank > model.rank) return std::nullopt;
  View repeated = broadcast_like(model, view);
  repeated.device = view.device;
  for (int own = 0; own < view.rank; ++own) {
    const int axis = own + model.rank - view.rank;
    if (view.shape[own] == 1) continue;
    if (view.shape[own] != model.shape[axis]) return std::nullopt;
    repeated.strides[axis] = view.strides[own];
  }
  return repeated;
}

}  // namespace halation::detail::linalg
