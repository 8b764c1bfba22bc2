#include "tests/support/array.h"

#include <algorithm>
#include <cstring>

#include "tests/support/catch.h"

namespace halation::test {
namespace {

void encode(Number value, int type, std::byte* bytes) {
  reference::with_type(type, [&]<class T>(T) {
    const auto element = static_cast<T>(value);
    std::memcpy(bytes, &element, sizeof element);
  });
}

Number decode(int type, const std::byte* bytes) {
  return reference::with_type(type, [&](auto element) -> Number {
    std::memcpy(&element, bytes, sizeof element);
    return element;
  });
}

}  // namespace

Array::Array(const View& view, const Layout& layout) : View(view) {
  if (layout.strides) std::ranges::copy(*layout.strides, strides);
  int64_t before = 0;
  int64_t after = 1;
  for (int axis = 0; axis < rank; ++axis) {
    (strides[axis] < 0 ? before : after) += (shape[axis] - 1) * std::abs(strides[axis]);
  }
  if (std::count(shape, shape + rank, 0) > 0) before = after = 0;
  const size_t size = halation_type_size(type);
  memory_ = std::make_shared<GuardedMemory>((before + after) * size, layout.device, layout.edge);
  data = memory_->data() + (before * size);
}

Array::Array(const Shape& extents, halation_type element, const Layout& layout)
    : Array(View(nullptr, element, extents, layout.device), layout) {
  memory_->write(std::vector(memory_->size(), poison()));
}

Array::Array(const Tensor& tensor, halation_type element, const Layout& layout)
    : Array(View(nullptr, element, tensor.shape, layout.device), layout) {
  std::vector image(memory_->size(), poison());
  size_t next = 0;
  reference::for_each_index(tensor.shape, [&](const Shape& index) {
    encode(tensor.values.at(next++), type, &image[byte_offset(index)]);
  });
  memory_->write(image);
}

Array Array::filled(const Shape& extents, halation_type element, Number value) {
  Array array(View(nullptr, element, extents, backend.device), Layout{});
  const size_t total = array.memory_->size();
  std::vector<std::byte> piece(std::min(total, size_t{1} << 22));
  for (size_t at = 0; at < piece.size(); at += halation_type_size(element)) {
    encode(value, element, &piece[at]);
  }
  for (size_t at = 0; at < total; at += piece.size()) {
    array.memory_->write(std::span(piece).first(std::min(piece.size(), total - at)), at);
  }
  return array;
}

Numbers Array::read() const {
  std::vector<std::byte> image = bytes();
  Numbers values;
  reference::for_each_index(extents(), [&](const Shape& index) {
    std::byte* element = &image[byte_offset(index)];
    values.push_back(decode(type, element));
    std::fill_n(element, halation_type_size(type), poison());
  });
  const auto written_gaps = std::ssize(image) - std::ranges::count(image, poison());
  REQUIRE(written_gaps == 0);
  return values;
}

bool Array::untouched() const {
  return bytes() == std::vector(memory_->size(), poison());
}

std::byte Array::poison() const {
  return reference::is_real(type) ? std::byte{0xff} : std::byte{0xa5};
}

std::vector<std::byte> Array::bytes() const {
  std::vector<std::byte> image(memory_->size());
  memory_->read(image);
  return image;
}

size_t Array::byte_offset(const Shape& index) const {
  int64_t offset = 0;
  for (int axis = 0; axis < rank; ++axis) offset += index[axis] * strides[axis];
  return (static_cast<std::byte*>(data) - memory_->data()) + (offset * halation_type_size(type));
}

}  // namespace halation::test
