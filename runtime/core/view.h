// Checks and arithmetic on views. Nothing here reads their memory.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>

#include "contract/elements.h"
#include "halation/core.h"

namespace halation::detail {

using View = halation_view;

using contract::fits_in;
using contract::is_complex;
using contract::is_float;

constexpr int64_t ceil_div(int64_t value, int64_t divisor) {
  // Small calls divide mostly by 1, and a 64-bit division is slow enough for them to feel.
  return divisor == 1 ? value : (value + divisor - 1) / divisor;
}

constexpr int64_t round_up(int64_t value, int64_t multiple) {
  return ceil_div(value, multiple) * multiple;
}

// The widest kind that an argument may hold.
enum class Numbers { real, complex };

// A copy of a caller's view, once its members are known to be sane.
View checked_input(const halation_view* view, const char* name, Numbers kind = Numbers::real);
// An output's elements must also be distinct.
View checked_output(const halation_view* view, const char* name, Numbers kind = Numbers::real);

void require_rank(const View& view, int rank, const char* name);
void require_same_shape(const View& view, const char* name, const View& other,
                        const char* other_name);

int64_t element_count(const View& view);
size_t byte_count(const View& view);
std::string shape_text(const View& view);

View dense_view(const void* data, int type, std::initializer_list<int64_t> shape);
// The model's shape and order of axes in memory, with no gaps.
View dense_like(const View& model, void* data, int type);
// One element, seen at every index of the model's shape.
View broadcast_like(const View& model, const View& element);

void* element_at(const View& view, int64_t offset);
View slice(View view, int axis, int64_t begin, int64_t count);
// The first or the second half of each element, as a type of that size.
View half_of(View view, int index, int type);
// The real parts of a complex view, or with `index` 1 its imaginary ones.
View complex_part(const View& view, int index);

// `bytes` is a power of two.
bool is_aligned(const void* data, size_t bytes);
struct AddressRange {
  uintptr_t begin, end;
};

AddressRange address_range(const View& view);
// Whether the address ranges meet. Views that interleave without sharing an element count too.
bool overlaps(const View& first, const View& second);
// Whether two views of one shape put every index at the same address.
bool same_elements(const View& first, const View& second);

}  // namespace halation::detail
