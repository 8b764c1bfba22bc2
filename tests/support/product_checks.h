// Random operands for addmv and GEMM, and what their results are held to.
#pragma once

#include "tests/reference/product.h"
#include "tests/support/checks.h"
#include "tests/support/random.h"

namespace halation::test {

// An array of any type that products take. Its values have a last axis of parts: one of a real
// number, and two of a complex one.
class Operand : public View {
 public:
  Operand(const Tensor& values, halation_type element, const Layout& layout = {});
  // Poisoned.
  Operand(const Shape& extents, halation_type element, const Layout& layout = {});

  [[nodiscard]] const Array& parts() const { return parts_; }

 private:
  Operand(Array parts, halation_type element);

  Array parts_;
};

Array f32(const Tensor& tensor, const Layout& layout = {});
// The last two axes are stored the other way round.
Layout by_columns(const Shape& shape);

// What one random call is made of.
class ProductDraw {
 public:
  // With `only`, of that type and with an output of it.
  explicit ProductDraw(Random& random, std::optional<halation_type> only = std::nullopt);

  // With the last axis of parts.
  [[nodiscard]] Tensor values(Shape shape) const;
  [[nodiscard]] Layout layout(const Shape& shape) const;

  // Gives the options alpha and beta as numbers, or as views on either device.
  template <class Options>
  void set_factors(Options& options) const {
    options.alpha = alpha_view_ ? 99 : static_cast<double>(alpha.real());
    options.beta = beta_view_ ? 99 : static_cast<double>(beta.real());
    options.alpha_imag = static_cast<double>(alpha.imag());
    options.beta_imag = static_cast<double>(beta.imag());
    options.alpha_view = alpha_view_ ? &*alpha_view_ : nullptr;
    options.beta_view = beta_view_ ? &*beta_view_ : nullptr;
  }

  // By the bound of docs/reference/algebra.md, or exactly where the values allow that.
  void require_result(const Operand& output, const reference::Exact& exact, int64_t depth) const;

  halation_type type, output_type;
  reference::Complex alpha, beta;

 private:
  Random* random_;
  bool is_exact_;
  std::optional<Operand> alpha_view_, beta_view_;
};

Tensor conjugated(Tensor values);
// The same values, with this shape before their last axis.
Tensor reshaped(Tensor values, Shape shape);

}  // namespace halation::test
