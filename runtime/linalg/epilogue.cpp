#include "runtime/linalg/epilogue.h"

#include "kernels/addmv_table.h"

namespace halation::detail {
namespace {

// One lane adds up an output's slabs, so many are first folded in groups of this size.
constexpr int64_t slabs_a_group = 32;
constexpr int64_t most_unfolded_slabs = 64;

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

void finish(const Launcher& launcher, const Product& tile, const View& products,
            const Factors& factors, const View& stored) {
  const auto run = [&](int type, int64_t slabs, const Factors& by, const Buffer& partial,
                       const Product& product) {
    launcher.for_work(element_count(product.output) * slabs)
        .run(finishing_kernel(type),
             {slabs, by.alpha.value.real(), by.alpha.value.imag(), by.beta.value.real(),
              by.beta.value.imag(), by.alpha.on_device.has_value(), by.beta.on_device.has_value(),
              product.addend.has_value(), product.conjugate_left, product.conjugate_right,
              Buffer(stored.data, HALATION_F64, {{4}}), partial,
              buffer_of_parts(product.addend_or_stand_in()), buffer_of_parts(product.output)});
  };
  const int type = tile.left.type;
  const int64_t planes = int64_t{part_count(type)} * part_count(type);
  const int64_t outputs = products.strides[0];
  int64_t slabs = products.shape[0] / planes;
  const int64_t plane_pitch = slabs * outputs;

  // Each group's sum replaces its first slab. Those of integers would pass what a float holds.
  while (slabs > most_unfolded_slabs && result_type(type) != HALATION_I64) {
    const int64_t groups = slabs / slabs_a_group;
    const int64_t rest = slabs % slabs_a_group;
    const int64_t width = groups * outputs;
    Product folded{};
    folded.output =
        dense_view(element_at(products, rest * outputs), products.type, {1, planes, width});
    folded.output.strides[1] = plane_pitch;
    run(products.type, slabs_a_group, {{1.0, std::nullopt}, {}},
        Buffer(folded.output.data, products.type,
               {{width}, {planes, plane_pitch}, {1}, {slabs_a_group, width}}),
        folded);
    slabs = rest + groups;
  }
  const auto axis = [&](int index) {
    return Buffer::Dimension{products.shape[index], products.strides[index]};
  };
  run(type, slabs, factors,
      Buffer(products.data, products.type, {axis(3), axis(2), axis(1), axis(0)}), tile);
}

}  // namespace halation::detail
