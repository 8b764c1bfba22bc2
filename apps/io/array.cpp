#include "apps/io/array.h"

#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <memory>
#include <new>
#include <numeric>

#include "apps/io/error.h"

namespace halation::io {
namespace {

constexpr size_t cache_line = 64;

// Huge pages make the first touch of a large array several times as fast. Mapping it also gives its
// memory back at once, which the allocator of a thread would not.
std::shared_ptr<void> allocate(size_t bytes) {
  constexpr size_t worth_mapping = 4 << 20;
  if (bytes < worth_mapping) {
    // glibc seldom reuses a freed block for an aligned one, so a folder's images would pile up.
    size_t room = bytes + cache_line;
    const auto block = std::make_shared_for_overwrite<std::byte[]>(room);
    void* first = block.get();
    return {block, std::align(cache_line, bytes, first, room)};
  }
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  madvise(pages, bytes, MADV_HUGEPAGE);
  return {pages, [bytes](void* memory) { munmap(memory, bytes); }};
}

// On x86-64 and arm64, a long double holds every value of every element type.
static_assert(std::numeric_limits<long double>::digits >= 64);

bool same_value(long double first, long double second) {
  return first == second || (std::isnan(first) && std::isnan(second));
}

}  // namespace

std::vector<halation_type> file_types(Domain domain) {
  std::vector<halation_type> types;
  for (int type = HALATION_U8; type <= HALATION_C128; ++type) {
    if (type == HALATION_BF16 || (is_complex(type) && domain == Domain::real)) continue;
    types.push_back(static_cast<halation_type>(type));
  }
  return types;
}

std::string shape_text(const Shape& extents) {
  std::string text;
  for (const int64_t extent : extents) text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return "[" + text + "]";
}

size_t byte_count(size_t element_bytes, const Shape& extents) {
  constexpr size_t limit = size_t{1} << 56;
  size_t bytes = std::max<size_t>(element_bytes, 1);
  for (const size_t extent : extents) {
    if (extent > limit / bytes) fail("the array would take more than 2^56 bytes");
    bytes *= std::max<size_t>(extent, 1);
  }
  return element_bytes == 0 || std::ranges::count(extents, 0) > 0 ? 0 : bytes;
}

Array::Array(halation_type element, const Shape& extents, Format source)
    : format(source), memory_(allocate(byte_count(halation_type_size(element), extents))) {
  View::operator=(View(memory_.get(), element, extents));
}

int64_t Array::size() const {
  return std::accumulate(shape, shape + rank, int64_t{1}, std::multiplies());
}

std::span<std::byte> Array::bytes() const {
  return {static_cast<std::byte*>(data), size() * halation_type_size(type)};
}

Array Array::seen_as(const View& view) const {
  Array other = *this;
  other.View::operator=(view);
  return other;
}

bool Array::is_in_c_order() const {
  const View dense(data, element_type(), extents());
  return std::equal(strides, strides + rank, dense.strides);
}

Array Array::as(halation_type element) const {
  return element == type && is_in_c_order() ? *this : copied_as(element);
}

Array Array::copied_as(halation_type element) const {
  Array converted(element, extents(), format);
  converted.picture = picture;
  converted.is_bool = is_bool && element == type;
  copy(*this, converted);
  return converted;
}

std::optional<Array> Array::exactly_as(halation_type element) const {
  const Array original = as(element_type());
  const Array converted = original.as(element);
  const bool exact = element == type || with_type(element_type(), [&]<class From>(From) {
                       return with_type(element, [&]<class To>(To) {
                         return std::ranges::equal(original.elements<From>(),
                                                   converted.elements<To>(), same_value);
                       });
                     });
  return exact ? std::optional(converted) : std::nullopt;
}

Array Array::parts() const {
  if (!is_complex(type)) return *this;
  return seen_as(View(data, type == HALATION_C64 ? HALATION_F32 : HALATION_F64, {2 * size()}));
}

std::optional<Array> Array::as_vector() const {
  if (rank > 2 || (rank == 2 && shape[0] != 1 && shape[1] != 1)) return std::nullopt;
  const Array dense = as(element_type());
  return dense.seen_as(View(dense.data, element_type(), {size()}));
}

Array Array::permuted(const std::vector<int>& order) const {
  Array other = *this;
  Picture moved = picture ? *picture : Picture{.axes = std::string(rank, 'Q')};
  const std::string letters = moved.axes;
  for (int axis = 0; axis < rank; ++axis) {
    other.shape[axis] = shape[order[axis]];
    other.strides[axis] = strides[order[axis]];
    moved.axes[axis] = letters[order[axis]];
  }
  if (picture) other.picture = shared(moved);
  return other;
}

Array Array::moved(int from, int to) const {
  std::vector<int> order(rank);
  std::iota(order.begin(), order.end(), 0);
  order.erase(order.begin() + from);
  order.insert(order.begin() + to, from);
  return permuted(order);
}

Array Array::without_alpha() const {
  if (!has_alpha()) return *this;
  Array colours = seen_as(slice(picture->axis('S'), 0, picture->colours));
  colours.picture = derived_picture(picture, extents(), picture->axes, colours.extents());
  return colours;
}

Array Array::alpha() const {
  Array channel = seen_as(slice(picture->axis('S'), picture->colours, 1));
  channel.picture = nullptr;
  return channel;
}

Array Array::with_axis(int position, char letter) const {
  if (rank == HALATION_MAX_RANK) fail("it has ", rank, " axes, and no room for one more");
  Array other = *this;
  ++other.rank;
  std::shift_right(other.shape + position, other.shape + other.rank, 1);
  std::shift_right(other.strides + position, other.strides + other.rank, 1);
  other.shape[position] = 1;
  other.strides[position] = position < rank ? shape[position] * strides[position] : 1;
  if (!picture) return other;
  Picture longer = *picture;
  longer.axes.insert(position, 1, letter);
  other.picture = shared(longer);
  return other;
}

Array Array::without_axis(int position) const {
  Array other = *this;
  std::shift_left(other.shape + position, other.shape + rank, 1);
  std::shift_left(other.strides + position, other.strides + rank, 1);
  --other.rank;
  if (picture) {
    other.picture = derived_picture(picture, extents(),
                                    std::string(picture->axes).erase(position, 1), other.extents());
  }
  return other;
}

void fill(const View& target, double value) {
  const Array one = Array(HALATION_F64, {});
  one.elements<double>()[0] = value;
  const Array stored = one.as(static_cast<halation_type>(target.type));
  View source = target;
  source.data = stored.data;
  std::ranges::fill(source.strides, 0);
  copy(source, target);
}

Array without_64_bit_integers(const Array& array, halation_type narrower) {
  if (array.type != HALATION_I64 && array.type != HALATION_U64) return array;
  const std::optional<Array> narrowed = array.exactly_as(narrower);
  if (!narrowed) {
    fail("it holds 64-bit integers that do not fit ", halation_type_name(narrower));
  }
  return *narrowed;
}

}  // namespace halation::io
