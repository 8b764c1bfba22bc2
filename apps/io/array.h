// A view that owns its memory, and remembers what kind of file it came from.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/io/format.h"
#include "apps/io/options.h"
#include "apps/io/picture.h"
#include "halation/core.hpp"

namespace halation::io {

// The element types that files hold, which leaves out bf16.
std::vector<halation_type> file_types(Domain domain);

inline bool is_complex(int type) {
  return type == HALATION_C64 || type == HALATION_C128;
}

class Array : public View {
 public:
  // Dense and in C order, with its elements unset.
  Array(halation_type element, const Shape& extents, Format source = Format::npy);

  [[nodiscard]] halation_type element_type() const { return static_cast<halation_type>(type); }
  [[nodiscard]] bool is_float() const { return halation_type_name(type)[0] == 'f'; }
  [[nodiscard]] bool is_integer() const { return type <= HALATION_I64; }
  [[nodiscard]] int64_t size() const;

  // These two need an array with no gaps.
  [[nodiscard]] std::span<std::byte> bytes() const;
  template <class T>
  [[nodiscard]] std::span<T> elements() const {
    return {static_cast<T*>(data), static_cast<size_t>(size())};
  }

  // Another view of the same memory.
  [[nodiscard]] Array seen_as(const View& view) const;
  // Dense and in C order, rounded as halation_copy rounds. It is shared where nothing changes.
  [[nodiscard]] Array as(halation_type element) const;
  // The same, but never shared.
  [[nodiscard]] Array copied_as(halation_type element) const;
  // The same for real types, or nothing where a value would change.
  [[nodiscard]] std::optional<Array> exactly_as(halation_type element) const;
  // The real and imaginary parts of a dense complex array in turn, or a real one's elements.
  [[nodiscard]] Array parts() const;
  // One axis of a single row or column, or nothing for any other shape.
  [[nodiscard]] std::optional<Array> as_vector() const;
  // Its axes in this order, without a copy.
  [[nodiscard]] Array permuted(const std::vector<int>& order) const;
  // With one axis moved to another position, and the others in their order.
  [[nodiscard]] Array moved(int from, int to) const;
  // An image file's grey or colour channels. Any other array is returned whole.
  [[nodiscard]] Array without_alpha() const;
  // The alpha channel of a picture that has one, as an axis of 1.
  [[nodiscard]] Array alpha() const;
  // A view with an axis of 1 at this position, which has this letter in its picture.
  [[nodiscard]] Array with_axis(int position, char letter) const;
  // A view without this axis, at its first index.
  [[nodiscard]] Array without_axis(int position) const;

  [[nodiscard]] bool has_pages() const { return picture && picture->has_pages(); }
  // Under --plain-alpha, no image has any.
  [[nodiscard]] bool has_alpha() const {
    return picture && picture->alpha != Alpha::none && !picture->alpha_is_plain;
  }

  Format format;
  SharedPicture picture;  // null where nothing says what its axes are
  bool is_bool = false;   // in its file

 private:
  [[nodiscard]] bool is_in_c_order() const;

  std::shared_ptr<void> memory_;
};

// The kernels take no 64-bit integers, which NumPy makes by default. This narrows them to a type
// that holds each value, and leaves any other array as it is.
Array without_64_bit_integers(const Array& array, halation_type narrower);

// Sets every element.
void fill(const View& target, double value);

std::string shape_text(const Shape& extents);

// Refuses a shape whose bytes no machine could address.
size_t byte_count(size_t element_bytes, const Shape& extents);

// Calls `visit` with a zero of a real type.
template <class Visit>
auto with_type(halation_type type, const Visit& visit) {
  switch (type) {
    case HALATION_U8: return visit(uint8_t{});
    case HALATION_I8: return visit(int8_t{});
    case HALATION_U16: return visit(uint16_t{});
    case HALATION_I16: return visit(int16_t{});
    case HALATION_U32: return visit(uint32_t{});
    case HALATION_I32: return visit(int32_t{});
    case HALATION_U64: return visit(uint64_t{});
    case HALATION_I64: return visit(int64_t{});
    case HALATION_F16: return visit(_Float16{});
    case HALATION_F32: return visit(float{});
    default: return visit(double{});
  }
}

}  // namespace halation::io
