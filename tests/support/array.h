// A tensor laid out in guarded memory on the backend's device.
#pragma once

#include <memory>
#include <optional>

#include "tests/reference/tensor.h"
#include "tests/support/backend.h"
#include "tests/support/guarded_memory.h"

namespace halation::test {

using reference::Number;
using reference::Numbers;
using reference::Tensor;

struct Layout {
  std::optional<Shape> strides = std::nullopt;  // C order where absent
  Edge edge = Edge::end;
  halation_device device = backend.device;
};

class Array : public View {
 public:
  // Elements and gaps alike hold a poison value, which is NaN for floats.
  Array(const Shape& extents, halation_type element, const Layout& layout = {});
  Array(const Tensor& tensor, halation_type element, const Layout& layout = {});

  // Dense, and without a Tensor, which would be too large.
  static Array filled(const Shape& extents, halation_type element, Number value);

  // In C order. Fails the test if a gap between the elements was written.
  [[nodiscard]] Numbers read() const;
  [[nodiscard]] bool untouched() const;

 private:
  Array(const View& view, const Layout& layout);
  [[nodiscard]] std::byte poison() const;
  [[nodiscard]] std::vector<std::byte> bytes() const;
  [[nodiscard]] size_t byte_offset(const Shape& index) const;

  std::shared_ptr<GuardedMemory> memory_;
};

}  // namespace halation::test
