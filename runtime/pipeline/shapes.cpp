#include "runtime/pipeline/shapes.h"

#include <algorithm>

#include "contract/count.h"
#include "contract/extent_formula.h"
#include "contract/pipeline.h"
#include "halation/pipeline.h"
#include "runtime/core/error.h"

namespace halation::detail::pipeline {
namespace {

std::string declaration(const Plan& plan, const Array& array) {
  std::string axes;
  for (const int axis : each(array.axes)) {
    axes += (axes.empty() ? "[" : ", ") + std::string(plan.axes.items[axis].name);
  }
  return array.name + axes + (axes.empty() ? ": " : "]: ") + halation_type_name(array.type);
}

void require_declared(const Plan& plan, const Array& array, const View& view) {
  if (view.type != array.type || view.rank != static_cast<int>(array.axes.count)) {
    refuse(array.name, " is ", halation_type_name(view.type), " of shape ", shape_text(view),
           ", and the pipeline has ", declaration(plan, array));
  }
}

int64_t derived_extent(const halation_program_axis& axis, const Extents& extents,
                       const Sizes& sizes) {
  return std::max<int64_t>(contract::value_of(each(axis.formula), extents, sizes), 0);
}

int64_t pixel_stride(const Array& array, const View& view) {
  return array.interleaved != 0 ? view.shape[view.rank - 1] : 1;
}

}  // namespace

Extents extents_of(const Plan& plan, std::span<const int32_t> arrays,
                   std::span<const Operand> inputs, const Sizes& sizes) {
  for (size_t input = 0; input < arrays.size(); ++input) {
    require_declared(plan, plan.arrays.items[arrays[input]], inputs[input].view);
  }
  Extents extents;
  extents.reserve(plan.axes.count);
  for (const halation_program_axis& axis : each(plan.axes)) {
    int64_t extent = axis.formula.count > 0 ? derived_extent(axis, extents, sizes)
                                            : std::max(axis.fixed, axis.limit);
    const char* source = axis.formula.count > 0 || axis.fixed > 0 ? "the pipeline" : nullptr;
    for (size_t input = 0; input < arrays.size(); ++input) {
      const Array& array = plan.arrays.items[arrays[input]];
      for (size_t position = 0; position < array.axes.count; ++position) {
        if (array.axes.items[position] != std::ssize(extents)) continue;
        const int64_t given = inputs[input].view.shape[position];
        if (source != nullptr && given != extent) {
          refuse("axis ", axis.name, " has extent ", extent, " in ", source, " and ", given, " in ",
                 array.name, "; they must agree");
        }
        extent = given;
        source = array.name;
      }
    }
    if (extent > HALATION_PIPELINE_MAX_EXTENT) {
      fail(HALATION_UNSUPPORTED, "axis ", axis.name, " has extent ", extent, "; the limit is ",
           HALATION_PIPELINE_MAX_EXTENT);
    }
    extents.push_back(extent);
  }
  return extents;
}

void shorten(const Plan& plan, int list_axis, int64_t length, const Sizes& sizes,
             Extents& extents) {
  extents[list_axis] = length;
  for (size_t id = 0; const halation_program_axis& axis : each(plan.axes)) {
    int64_t& extent = extents[id++];
    if (axis.is_listed == 0 || axis.formula.count == 0) continue;
    const int64_t own = derived_extent(axis, extents, sizes);
    if (own > extent)
      refuse("axis ", axis.name, " is longer for a shorter list, so no room was made for it");
    extent = own;
  }
}

bool is_listed(const Plan& plan, std::span<const int32_t> axes) {
  return std::ranges::any_of(axes, [&](int axis) { return plan.axes.items[axis].is_listed != 0; });
}

View shape_of(const Array& array, const Extents& extents) {
  std::array<int64_t, HALATION_MAX_RANK> shape{};
  int64_t elements = 1;
  for (size_t position = 0; position < array.axes.count; ++position) {
    shape[position] = extents[array.axes.items[position]];
    if (__builtin_mul_overflow(elements, shape[position], &elements) ||
        elements > contract::pipeline::max_elements) {
      fail(HALATION_UNSUPPORTED, array.name,
           " would have more than 2^40 elements, which is the limit");
    }
  }
  return halation_dense_view(nullptr, static_cast<halation_type>(array.type), HALATION_CPU,
                             static_cast<int32_t>(array.axes.count), shape.data());
}

View shortened(View view, const Array& array, const Extents& extents) {
  for (size_t position = 0; const int axis : each(array.axes))
    view.shape[position++] = extents[axis];
  return view;
}

void require_fit(const Plan& plan, const Array& array, const Extents& extents,
                 const Operand& output) {
  require_declared(plan, array, output.view);
  require_same_shape(output.view, output.name, shape_of(array, extents), "its result");
}

void require_needs(const Plan& plan, const Array& array, const Extents& extents) {
  if (std::ranges::any_of(each(array.axes), [&](int axis) { return extents[axis] == 0; })) return;
  for (const auto& [axis, extent] : each(array.needs)) {
    if (extents[axis] >= extent) continue;
    refuse("axis ", plan.axes.items[axis].name, " has extent ", extents[axis], ", and ", array.name,
           " reads its index ", extent - 1);
  }
}

View scratch_for(Call& call, const Plan& plan, const Array& array, const Extents& extents) {
  View view = shape_of(array, extents);
  int64_t elements = element_count(view);
  if (array.is_dense == 0 && array.interleaved == 0) {
    elements = 1;
    for (const bool channels : {false, true}) {
      for (int position = view.rank - 1; position >= 0; --position) {
        if ((plan.axes.items[array.axes.items[position]].is_channel != 0) != channels) continue;
        view.strides[position] = elements;
        elements *= position == array.dense_position
                        ? round_up(view.shape[position], contract::pipeline::aligned_elements)
                        : view.shape[position];
      }
    }
  }
  if (array.kind == HALATION_PROGRAM_MASK)
    elements = round_up(elements, contract::count::mask_padding);
  view.data =
      call.scratch((elements * halation_type_size(view.type)) + contract::pipeline::scratch_slack);
  return view;
}

bool has_dense_rows(const Array& array, const View& view) {
  if (array.dense_position < 0) return true;
  const auto steps_by = [&](int position, int64_t step) {
    return view.shape[position] <= 1 || view.strides[position] == step;
  };
  return steps_by(array.dense_position, pixel_stride(array, view)) &&
         (array.interleaved == 0 || steps_by(view.rank - 1, 1));
}

bool has_aligned_rows(const Array& array, const View& view) {
  constexpr int elements = contract::pipeline::aligned_elements;
  for (int position = 0; position < view.rank; ++position) {
    const bool is_in_row =
        position == array.dense_position || (array.interleaved != 0 && position == view.rank - 1);
    if (!is_in_row && view.shape[position] > 1 && view.strides[position] % elements != 0)
      return false;
  }
  return is_aligned(view.data, elements * halation_type_size(view.type));
}

}  // namespace halation::detail::pipeline
