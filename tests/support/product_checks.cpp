#include "tests/support/product_checks.h"

#include <utility>

namespace halation::test {
namespace {

halation_type part_type(halation_type type) {
  if (type == HALATION_C64) return HALATION_F32;
  return type == HALATION_C128 ? HALATION_F64 : type;
}

int64_t part_count(halation_type type) {
  return part_type(type) == type ? 1 : 2;
}

Shape with_parts(Shape shape, halation_type type) {
  shape.push_back(part_count(type));
  return shape;
}

Layout with_parts(Layout layout, halation_type type) {
  if (!layout.strides) return layout;
  for (int64_t& stride : *layout.strides) stride *= part_count(type);
  layout.strides->push_back(1);
  return layout;
}

halation_type draw_output_type(Random& random, halation_type type) {
  if (type == HALATION_I8) return random.pick({type, HALATION_I32, HALATION_I32, HALATION_I64});
  if (type == HALATION_I32) return random.pick({type, HALATION_I64});
  return halation_type_size(type) == 2 ? random.pick({type, HALATION_F32}) : type;
}

}  // namespace

Operand::Operand(Array parts, halation_type element) : View(parts), parts_(std::move(parts)) {
  type = element;
  --rank;
  for (int axis = 0; axis < rank; ++axis) strides[axis] /= part_count(element);
}

Operand::Operand(const Tensor& values, halation_type element, const Layout& layout)
    : Operand(Array(values, part_type(element), with_parts(layout, element)), element) {}

Operand::Operand(const Shape& extents, halation_type element, const Layout& layout)
    : Operand(Array(with_parts(extents, element), part_type(element), with_parts(layout, element)),
              element) {}

Array f32(const Tensor& tensor, const Layout& layout) {
  return {tensor, HALATION_F32, layout};
}

Layout by_columns(const Shape& shape) {
  const int64_t rows = shape.rbegin()[1];
  Shape strides{1, rows};
  if (shape.size() == 3) strides.insert(strides.begin(), rows * shape[2]);
  return {.strides = strides};
}

ProductDraw::ProductDraw(Random& random, std::optional<halation_type> only)
    : type(only.value_or(random.pick({HALATION_F32, HALATION_F32, HALATION_F32, HALATION_F64,
                                      HALATION_F16, HALATION_F16, HALATION_BF16, HALATION_I8,
                                      HALATION_I32, HALATION_C64, HALATION_C128}))),
      output_type(only ? type : draw_output_type(random, type)),
      random_(&random),
      // Small integers sum exactly, so one dropped term of a long row cannot hide in the bound.
      is_exact_(random.one_in(2) || !reference::is_real(part_type(type))) {
  const bool is_whole = !reference::is_real(part_type(type));
  const auto imaginary = [&] { return part_count(type) == 2 ? random.pick({0.0, 2.0, -0.5}) : 0; };
  alpha = {random.pick({1.0, -2.0, is_whole ? 3 : 0.5}), imaginary()};
  beta = {random.pick({1.0, 0.0, is_whole ? -7 : 0.25}), imaginary()};
  const auto sometimes_view = [&](reference::Complex value) -> std::optional<Operand> {
    if (!random.one_in(5)) return std::nullopt;
    const Layout where{.device = random.one_in(4) ? HALATION_CPU : backend.device};
    if (part_count(type) == 2)
      return Operand(Tensor{{2}, {value.real(), value.imag()}}, type, where);
    return Operand(Tensor{{1, 1}, {value.real()}}, random.pick({type, HALATION_F64}), where);
  };
  alpha_view_ = sometimes_view(alpha);
  beta_view_ = sometimes_view(beta);
}

Tensor ProductDraw::values(Shape shape) const {
  shape = with_parts(shape, type);
  // Both halves of an i32 are used, and the reference's 64 bits still hold every sum.
  if (type == HALATION_I32) return random_->integers(shape, -(1 << 20), 1 << 20);
  return is_exact_ && type != HALATION_I8 ? random_->integers(shape, -4, 4)
                                          : random_->tensor(shape, part_type(type));
}

Layout ProductDraw::layout(const Shape& shape) const {
  return shape.size() > 1 && random_->one_in(4) ? by_columns(shape) : random_->layout(shape);
}

void ProductDraw::require_result(const Operand& output, const reference::Exact& exact,
                                 int64_t depth) const {
  const Number unit = part_type(type) == HALATION_F64 ? f64_unit : f32_unit;
  require_close(output.parts(), exact,
                is_exact_ ? 0 : static_cast<Number>(std::min<int64_t>(depth, 8192) + 16) * unit);
}

Tensor conjugated(Tensor values) {
  for (size_t part = 1; values.shape.back() == 2 && part < values.values.size(); part += 2) {
    values.values[part] = -values.values[part];
  }
  return values;
}

Tensor reshaped(Tensor values, Shape shape) {
  shape.push_back(values.shape.back());
  values.shape = shape;
  return values;
}

}  // namespace halation::test
