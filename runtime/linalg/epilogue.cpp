#include "runtime/linalg/epilogue.h"

#include "kernels/addmv_table.h"

namespace halation::detail::linalg {
namespace {

// One lane adds up an output's K blocks, so many are first folded in groups of this size.
constexpr int64_t k_blocks_per_group = 32;
constexpr int64_t max_unsummed_k_blocks = 64;

const Kernel& finishing_kernel(int type) {
  switch (type) {
    case HALATION_I8: return kernels::addmv_finish_i8;
    case HALATION_I32: return kernels::addmv_finish_i32;
    case HALATION_C64: return kernels::addmv_finish_c64;
    case HALATION_C128: return kernels::addmv_finish_c128;
    case HALATION_F64: return kernels::addmv_finish_f64;
    default: return kernels::addmv_finish_f32;
  }
}

Buffer buffer_of_parts(const View& view) {
  if (!is_complex(view.type)) return buffer_of(view);
  const View parts = complex_part(view, 0);
  return {parts.data,
          parts.type,
          {{2},
           {parts.shape[2], 2},
           {parts.shape[1], parts.strides[1]},
           {parts.shape[0], parts.strides[0]}}};
}

}  // namespace

void epilogue(const Launcher& launcher, const Product& tile, const View& products,
              const Factors& factors, const View& stored) {
  const auto run = [&](int type, int64_t k_blocks, const Factors& by, const Buffer& partial,
                       const Product& product) {
    launcher.for_work(element_count(product.output) * k_blocks)
        .run(finishing_kernel(type),
             {k_blocks, by.alpha.value.real(), by.alpha.value.imag(), by.beta.value.real(),
              by.beta.value.imag(), by.alpha.on_device.has_value(), by.beta.on_device.has_value(),
              product.addend.has_value(), product.conjugate_left, product.conjugate_right,
              Buffer(stored.data, HALATION_F64, {{4}}), partial,
              buffer_of_parts(product.addend_or_stand_in()), buffer_of_parts(product.output)});
  };
  const int type = tile.left.type;
  const int64_t planes = int64_t{part_count(type)} * part_count(type);
  const int64_t outputs = products.strides[0];
  int64_t k_blocks = products.shape[0] / planes;
  const int64_t plane_pitch = k_blocks * outputs;

  // Each group's sum replaces its first K block. Those of integers would pass what a float holds.
  while (k_blocks > max_unsummed_k_blocks && result_type(type) != HALATION_I64) {
    const int64_t groups = k_blocks / k_blocks_per_group;
    const int64_t rest = k_blocks % k_blocks_per_group;
    const int64_t width = groups * outputs;
    Product summed{};
    summed.output =
        dense_view(element_at(products, rest * outputs), products.type, {1, planes, width});
    summed.output.strides[1] = plane_pitch;
    run(products.type, k_blocks_per_group, {{1.0, std::nullopt}, {}},
        Buffer(summed.output.data, products.type,
               {{width}, {planes, plane_pitch}, {1}, {k_blocks_per_group, width}}),
        summed);
    k_blocks = rest + groups;
  }
  const auto axis = [&](int index) {
    return Buffer::Dimension{products.shape[index], products.strides[index]};
  };
  run(type, k_blocks, factors,
      Buffer(products.data, products.type, {axis(3), axis(2), axis(1), axis(0)}), tile);
}

}  // namespace halation::detail::linalg
