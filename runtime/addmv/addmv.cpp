// addmv: check the arguments, multiply slabs of columns into scratch, then add those up.
#include "halation/addmv.h"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "kernels/addmv_table.h"
#include "runtime/core/blocks.h"
#include "runtime/core/call.h"
#include "runtime/core/copy.h"
#include "runtime/core/error.h"
#include "runtime/core/kernel_contract.h"
#include "runtime/core/options.h"

namespace halation::detail {
namespace {

// Columns in a slab, chosen so that no lane or thread adds more than 1,024 terms in a row.
struct SlabLimits {
  int64_t shortest_row;  // below this, lanes are better spent on rows than along one
  int64_t by_rows;
  int64_t by_columns;
};

constexpr SlabLimits cpu_slabs{64, 4096, 256};
constexpr SlabLimits cuda_slabs{128, 32768, 256};

const SlabLimits& limits_of(const Launcher& launcher) {
  return launcher.on_cuda() ? cuda_slabs : cpu_slabs;
}

bool goes_by_rows(const Launcher& launcher, const View& mat, int64_t columns) {
  return mat.strides[1] == 1 && columns >= limits_of(launcher).shortest_row;
}

int64_t slab_length(const Launcher& launcher, const View& mat) {
  const SlabLimits& limits = limits_of(launcher);
  if (goes_by_rows(launcher, mat, mat.shape[1])) return limits.by_rows;
  const int64_t reachable = inner_axis_limit / std::max<int64_t>(1, std::abs(mat.strides[1]));
  return std::clamp<int64_t>(reachable, 1, limits.by_columns);
}

bool is_in_quads(const Buffer& buffer) {
  const auto whole = [](const Buffer::Dimension& axis) {
    return axis.stride % contract::quad == 0;
  };
  return is_aligned(buffer.data, contract::quad * sizeof(float)) &&
         buffer.dimensions[0].extent % contract::quad == 0 &&
         std::all_of(&buffer.dimensions[1], &buffer.dimensions[buffer.rank], whole);
}

const Kernel& products_kernel(const Launcher& launcher, bool by_rows, const Buffer& mat,
                              const Buffer& vec) {
  using namespace kernels;
  if (mat.type == HALATION_F64) return by_rows ? addmv_f64_rows : addmv_f64_columns;
  if (!by_rows) return addmv_f32_columns;
  return launcher.on_cuda() && is_in_quads(mat) && is_in_quads(vec) ? addmv_f32_rows_aligned
                                                                    : addmv_f32_rows;
}

// `products` is [slab, row], and the columns of `mat` and `vec` are as many slabs of `length`.
void multiply_slabs(const Launcher& launcher, const View& mat, const View& vec,
                    const View& products, int64_t length) {
  const bool by_rows = goes_by_rows(launcher, mat, length);
  const std::vector<Axis> axes{
      {mat.shape[0], {mat.strides[0], 0, 1}},
      {products.shape[0], {mat.strides[1] * length, length, products.strides[0]}}};
  for_each_block(axes, 2, block_limit / length, [&](const Block& block) {
    const Axis& rows = block.axes[0];
    const Axis& slabs = block.axes[1];
    const Buffer mat_part(element_at(mat, block.offsets[0]), mat.type,
                          {{length, mat.strides[1]},
                           {rows.extent, rows.strides[0]},
                           {slabs.extent, slabs.strides[0]}});
    const Buffer vec_part(element_at(vec, block.offsets[1]), mat.type,
                          {{length}, {slabs.extent, slabs.strides[1]}});
    const Buffer result(element_at(products, block.offsets[2]), mat.type,
                        {{rows.extent}, {slabs.extent, slabs.strides[2]}});
    launcher.for_work(block.size() * length)
        .run(products_kernel(launcher, by_rows, mat_part, vec_part), {mat_part, vec_part, result});
  });
}

// mat @ vec as [slab, row], with at least one slab.
View slab_products(Call& call, const View& mat, View vec) {
  const Launcher& launcher = call.launcher();
  const int64_t columns = mat.shape[1];
  const int64_t length = slab_length(launcher, mat);
  const View products =
      call.scratch(mat.type, {std::max<int64_t>(1, ceil_div(columns, length)), mat.shape[0]});
  if (columns == 0) call.zero(products);
  if (vec.strides[0] != 1) {
    const View dense = call.scratch(vec.type, {columns});
    copy(launcher, vec, dense);
    vec = dense;
  }

  const int64_t whole_slabs = columns / length;
  const int64_t rest = columns % length;
  if (whole_slabs > 0)
    multiply_slabs(launcher, mat, vec, slice(products, 0, 0, whole_slabs), length);
  if (rest > 0) {
    multiply_slabs(launcher, slice(mat, 1, columns - rest, rest),
                   slice(vec, 0, columns - rest, rest), slice(products, 0, whole_slabs, 1), rest);
  }
  return products;
}

void finish(const Launcher& launcher, const View& products, const std::optional<View>& self,
            const View& output, double alpha, double beta) {
  const bool has_self = self.has_value();
  // The kernel loads `self` either way, so it gets the first slab's products in place of none.
  const View addend = self.value_or(dense_view(products.data, products.type, {output.shape[0]}));
  const int64_t slabs = products.shape[0];
  const std::vector<Axis> axes{{output.shape[0], {1, addend.strides[0], output.strides[0]}}};
  for_each_block(axes, 1, block_limit, [&](const Block& block) {
    const Axis& rows = block.axes[0];
    const int type = output.type;
    launcher.for_work(rows.extent * slabs)
        .run(
            type == HALATION_F32 ? kernels::addmv_f32_finish : kernels::addmv_f64_finish,
            {alpha, beta, has_self,
             Buffer(element_at(products, block.offsets[0]), type,
                    {{rows.extent}, {slabs, products.strides[0]}}),
             Buffer(element_at(addend, block.offsets[1]), type, {{rows.extent, rows.strides[1]}}),
             Buffer(element_at(output, block.offsets[2]), type, {{rows.extent, rows.strides[2]}})});
  });
}

void check_shapes(const View& mat, const View& vec, const View& output) {
  require_rank(mat, 2, "mat");
  if (vec.rank != 1 || vec.shape[0] != mat.shape[1]) {
    refuse("vec has shape ", shape_text(vec), "; mat, of shape ", shape_text(mat), ", needs [",
           mat.shape[1], "]");
  }
  if (output.rank != 1 || output.shape[0] != mat.shape[0]) {
    refuse("output has shape ", shape_text(output), "; mat, of shape ", shape_text(mat),
           ", gives [", mat.shape[0], "]");
  }
}

View broadcast_self(const View& self, const View& output) {
  if (self.rank == 1 && self.shape[0] == output.shape[0]) return self;
  if (self.rank > 1 || element_count(self) != 1) {
    refuse("self has shape ", shape_text(self), "; it must be ", shape_text(output),
           " or one value");
  }
  View repeated = broadcast_like(output, self);
  repeated.device = self.device;
  return repeated;
}

void addmv(const halation_view* self_view, const halation_view* mat_view,
           const halation_view* vec_view, const halation_view* output_view,
           const halation_addmv_options* given_options, const halation_execution* execution,
           size_t* workspace_query) {
  const View mat = checked_input(mat_view, "mat");
  const View vec = checked_input(vec_view, "vec");
  const View output = checked_output(output_view, "output");
  const auto options = read_options(given_options, halation_addmv_defaults(), "options");
  check_shapes(mat, vec, output);
  std::vector<Operand> operands{{"mat", mat}, {"vec", vec}, {"output", output}};
  std::optional<View> self;
  if (self_view != nullptr) self = broadcast_self(checked_input(self_view, "self"), output);
  if (options.beta == 0) self.reset();
  if (self) operands.push_back({"self", *self});

  if (mat.type != HALATION_F32 && mat.type != HALATION_F64) {
    fail(HALATION_UNSUPPORTED, "mat is ", halation_type_name(mat.type), "; addmv takes f32 or f64");
  }
  for (const Operand& operand : operands) {
    if (operand.view.type != mat.type) {
      refuse(operand.name, " is ", halation_type_name(operand.view.type), " and mat is ",
             halation_type_name(mat.type), "; they must have one type");
    }
  }

  run_call(execution, operands, workspace_query, [&](Call& call) {
    if (output.shape[0] == 0) return;
    const View matrix = call.input(mat);
    const View products = slab_products(call, matrix, call.input(vec));
    const auto addend = self ? std::optional(call.elementwise_input(*self, output)) : std::nullopt;
    // With no columns the result is beta * self, even where alpha is not finite.
    const double alpha = mat.shape[1] == 0 ? 0 : options.alpha;
    finish(call.launcher(), products, addend, call.output(output), alpha, options.beta);
  });
}

}  // namespace
}  // namespace halation::detail

using namespace halation::detail;

halation_status halation_addmv(const halation_view* self, const halation_view* mat,
                               const halation_view* vec, const halation_view* output,
                               const halation_addmv_options* options,
                               const halation_execution* execution) {
  return guarded([&] { addmv(self, mat, vec, output, options, execution, nullptr); });
}

halation_status halation_addmv_workspace(const halation_view* self, const halation_view* mat,
                                         const halation_view* vec, const halation_view* output,
                                         const halation_addmv_options* options,
                                         const halation_execution* execution, size_t* bytes) {
  return guarded(
      [&] { addmv(self, mat, vec, output, options, execution, &required(bytes, "bytes")); });
}
