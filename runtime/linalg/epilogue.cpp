#include "runtime/linalg/epilogue.h"

#include "kernels/addmv_table.h"
#include "schedules/tuning/linalg.h"

namespace halation::detail::linalg {
namespace {

namespace tuned = tuning::linalg::epilogue;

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

TypedKernel<kernels::Epilogue> kernel_for(int type, int products) {
  using enum kernels::Epilogue::Layout;
  const auto layout = products == HALATION_F64 ? of_f64 : of_f32;
  return kernels::Epilogue::find({.type = is_float(type) ? sum_type(type) : type,
                                  .layout = is_float(products) ? layout : of_i32});
}

}  // namespace

void epilogue(const Launcher& launcher, const Product& tile, const View& products,
              const Factors& factors, const View& stored) {
  const auto run = [&](int type, int64_t k_blocks, const Factors& by, const Buffer& partial,
                       const Product& product) {
    launcher.for_work(element_count(product.output) * k_blocks)
        .run(kernel_for(type, products.type),
             {.k_blocks = k_blocks,
              .factors = {by.alpha.value.real(), by.alpha.value.imag(), by.beta.value.real(),
                          by.beta.value.imag()},
              .alpha_is_stored = by.alpha.on_device.has_value(),
              .beta_is_stored = by.beta.on_device.has_value(),
              .has_addend = product.addend.has_value(),
              .is_plain = !product.addend && !by.alpha.on_device && by.alpha.value == 1.0,
              .conjugate_left = product.conjugate_left,
              .conjugate_right = product.conjugate_right,
              .stored = Buffer(stored.data, HALATION_F64, {{4}}),
              .products = partial,
              .addend = buffer_of_parts(product.addend_or_stand_in()),
              .output = buffer_of_parts(product.output)});
  };
  const int type = tile.left.type;
  const int64_t planes = int64_t{part_count(type)} * part_count(type);
  const int64_t outputs = products.strides[0];
  int64_t k_blocks = products.shape[0] / planes;
  const int64_t plane_pitch = k_blocks * outputs;

  // Each group's sum replaces its first K block. Those of integers would pass what a float holds.
  while (k_blocks > tuned::max_k_blocks && result_type(type) != HALATION_I64) {
    const int64_t groups = k_blocks / tuned::k_blocks_per_group;
    const int64_t rest = k_blocks % tuned::k_blocks_per_group;
    const int64_t width = groups * outputs;
    Product summed{};
    summed.output =
        dense_view(element_at(products, rest * outputs), products.type, {1, planes, width});
    summed.output.strides[1] = plane_pitch;
    run(products.type, tuned::k_blocks_per_group, {{1.0, std::nullopt}, {}},
        Buffer(summed.output.data, products.type,
               {{width}, {planes, plane_pitch}, {1}, {tuned::k_blocks_per_group, width}}),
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
