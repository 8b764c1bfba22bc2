#include "runtime/core/copy.h"

#include <array>
#include <bit>
#include <vector>

#include "kernels/transfer_table.h"
#include "runtime/core/blocks.h"

namespace halation::detail {
namespace {

static_assert(std::endian::native == std::endian::little, "stored_bits() uses the low bytes");

constexpr int64_t elements_per_task = 1 << 16;

// In the order of halation_type.
constexpr std::array converters{&kernels::transfer_convert_u8,  &kernels::transfer_convert_i8,
                                &kernels::transfer_convert_u16, &kernels::transfer_convert_i16,
                                &kernels::transfer_convert_u32, &kernels::transfer_convert_i32,
                                &kernels::transfer_convert_u64, &kernels::transfer_convert_i64,
                                &kernels::transfer_convert_f32, &kernels::transfer_convert_f64,
                                &kernels::transfer_convert_f16, &kernels::transfer_convert_bf16};

void copy_block(const Launcher& launcher, const View& from, const View& to) {
  const Buffer source = buffer_of(from);
  const auto as = [&](int type) {
    Buffer typed = source;
    typed.type = type;
    return typed;
  };
  const int32_t source_index = from.type - HALATION_U8;
  launcher.run(
      *converters[to.type - HALATION_U8],
      {source_index, as(HALATION_U8), as(HALATION_I8), as(HALATION_U16), as(HALATION_I16),
       as(HALATION_U32), as(HALATION_I32), as(HALATION_U64), as(HALATION_I64), as(HALATION_F32),
       as(HALATION_F64), as(HALATION_F16), as(HALATION_BF16), buffer_of(to)});
}

void copy_to_complex(const Launcher& launcher, const View& from, const View& to) {
  if (is_complex(from.type)) {
    for (const int part : {0, 1}) copy(launcher, complex_part(from, part), complex_part(to, part));
    return;
  }
  copy(launcher, from, complex_part(to, 0));
  // A zero has to be read from somewhere, and this is the only memory at hand.
  const View imaginary = complex_part(to, 1);
  if (element_count(to) == 0) return;
  launcher.zero(imaginary.data, halation_type_size(imaginary.type));
  copy(launcher, broadcast_like(imaginary, imaginary), imaginary);
}

}  // namespace

void copy(const Launcher& launcher, const View& from, const View& to) {
  if (launcher.dry_run) return;
  if (is_complex(to.type)) {
    copy_to_complex(launcher, from, to);
    return;
  }
  const std::vector<Axis> axes = merged(axes_of(std::array{to, from}));
  const auto run = [&](const Block& block, int /*worker*/) {
    copy_block(launcher, view_of(block, 1, from), view_of(block, 0, to));
  };
  const int threads = launcher.for_work(element_count(to)).threads;
  for_each_block_in_parallel(axes, threads == 1 ? block_limit : elements_per_task, threads, run);
}

uint64_t stored_bits(double value, int type) {
  uint64_t bits = 0;
  if (std::bit_cast<uint64_t>(value) == 0) return bits;  // the usual fill, which small calls feel
  copy_block(host_launcher(), dense_view(&value, HALATION_F64, {1, 1, 1}),
             dense_view(&bits, type, {1, 1, 1}));
  return bits;
}

double stored_value(uint64_t bits, int type) {
  double value = 0;
  copy_block(host_launcher(), dense_view(&bits, type, {1, 1, 1}),
             dense_view(&value, HALATION_F64, {1, 1, 1}));
  return value;
}

}  // namespace halation::detail
