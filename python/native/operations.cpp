#include <nanobind/stl/complex.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "halation/halation.hpp"
#include "python/native/call.h"

namespace halation::python {
namespace {

using Factor = std::complex<double>;

// All of a stencil's call but its images, so that a repeated call converts nothing again.
class Stencil {
 public:
  static constexpr int of_weights = 0, of_lines = -1;

  Stencil(int kind, const std::vector<int32_t>& along, const std::vector<int32_t>& borders,
          const Shape& anchors, const Shape& sizes, const nb::list& arrays, double fill,
          double rank, bool skips_nan, int64_t steps) {
    options_.set_along(along);
    options_.border_count = detail::copy_for_axes(borders, options_.borders);
    detail::copy_for_axes(anchors, options_.anchor);
    options_.fill = fill;
    options_.nan_rule = skips_nan ? HALATION_NAN_SKIP : HALATION_NAN_PROPAGATE;
    options_.steps = steps;
    for (const nb::handle array : arrays) views_.push_back(arrays_.emplace_back(array));
    spec_.kind = kind;
    spec_.parameter_count = detail::copy_for_axes(sizes, spec_.parameters);
    if (kind == HALATION_FILTER_PERCENTILE) spec_.percentile = rank;
    if (kind == HALATION_FILTER_RANK) spec_.rank = static_cast<int64_t>(rank);
  }

  void run(nb::handle input, nb::handle output, nb::handle where) const {
    const Operand from(input), to(output);
    halation_filter_spec spec = spec_;
    spec.footprint = views_.empty() ? nullptr : views_.data();
    const auto lines = static_cast<int32_t>(views_.size());
    check(attempt(where, {&from, &to}, [&](const Execution& on, size_t* bytes) {
      if (spec.kind == of_weights) {
        return bytes ? halation_stencil_workspace(&from, spec.footprint, &to, &options_, &on, bytes)
                     : halation_stencil(&from, spec.footprint, &to, &options_, &on);
      }
      if (spec.kind == of_lines) {
        return bytes ? halation_separable_workspace(&from, views_.data(), lines, &to, &options_,
                                                    &on, bytes)
                     : halation_separable(&from, views_.data(), lines, &to, &options_, &on);
      }
      return bytes ? halation_filter_by_workspace(&from, &spec, &to, &options_, &on, bytes)
                   : halation_filter_by(&from, &spec, &to, &options_, &on);
    }));
  }

 private:
  StencilOptions options_;
  halation_filter_spec spec_ = halation_filter_spec_defaults();
  std::vector<Operand> arrays_;
  std::vector<halation_view> views_;
};

void run_copy(nb::handle input, nb::handle output, nb::handle where) {
  const Operand from(input), to(output);
  check(attempt(where, {&from, &to}, [&](const Execution& on, size_t* bytes) {
    return bytes ? halation_copy_workspace(&from, &to, &on, bytes) : halation_copy(&from, &to, &on);
  }));
}

void run_reduce(nb::handle input, nb::handle output, int op, const std::vector<int>& axes,
                bool skips_nan, double ddof, nb::handle where) {
  const Operand from(input), to(output);
  ReduceOptions options(static_cast<halation_reduce_op>(op), axes);
  options.nan_rule = skips_nan ? HALATION_NAN_SKIP : HALATION_NAN_PROPAGATE;
  options.ddof = ddof;
  check(attempt(where, {&from, &to}, [&](const Execution& on, size_t* bytes) {
    return bytes ? halation_reduce_workspace(&from, &to, &options, &on, bytes)
                 : halation_reduce(&from, &to, &options, &on);
  }));
}

void run_gemm(nb::handle left, nb::handle right, nb::handle addend, nb::handle output, Factor alpha,
              Factor beta, nb::handle where) {
  const Operand a(left), b(right), to(output);
  const std::optional<Operand> c = optional_operand(addend);
  const GemmOptions options(alpha, beta);
  check(attempt(where, {&a, &b, pointer_to(c), &to}, [&](const Execution& on, size_t* bytes) {
    return bytes ? halation_gemm_workspace(&a, &b, pointer_to(c), &to, &options, &on, bytes)
                 : halation_gemm(&a, &b, pointer_to(c), &to, &options, &on);
  }));
}

Shape product_shape(const Shape& left, const Shape& right) {
  return gemm_shape(View(nullptr, HALATION_F32, left), View(nullptr, HALATION_F32, right));
}

// With labels, returns how many keys there are, and writes them only if all have room.
size_t run_count(nb::handle values, nb::handle labels, nb::handle area, double threshold,
                 int comparison, nb::handle keys, nb::handle counts, nb::handle where) {
  const Operand image(values), totals(counts);
  const auto by = optional_operand(labels), levels = optional_operand(area);
  const auto found_keys = optional_operand(keys);
  halation_count_options options = halation_count_defaults();
  options.area = pointer_to(levels);
  options.threshold = threshold;
  options.comparison = comparison;
  halation_count_results results = halation_count_results_defaults();
  size_t found = 0;
  if (by) {
    results.found = &found;
    results.list_attributes = pointer_to(found_keys);
    results.list_counts = &totals;
  } else {
    results.bins = &totals;
  }
  const halation_status status = attempt(
      where, {&image, pointer_to(by), pointer_to(levels), &totals},
      [&](const Execution& on, size_t* bytes) {
        return bytes ? halation_count_image_workspace(&image, pointer_to(by), &options, &results,
                                                      &on, bytes)
                     : halation_count_image(&image, pointer_to(by), &options, &results, &on);
      });
  if (std::cmp_less_equal(found, totals.shape[0])) check(status);
  return found;
}

// Its address, element size, shape and strides.
std::tuple<uintptr_t, size_t, Shape, Shape> layout_of(nb::handle exported) {
  const Operand array(exported);
  return {reinterpret_cast<uintptr_t>(array.data), halation_type_size(array.type), array.extents(),
          Shape(array.strides, array.strides + array.rank)};
}

}  // namespace

void bind_operations(nb::module_& module) {
  const auto maybe = nb::arg().none();
  const auto given = nb::arg();
  nb::class_<Stencil>(module, "Stencil")
      .def(nb::init<int, const std::vector<int32_t>&, const std::vector<int32_t>&, const Shape&,
                    const Shape&, const nb::list&, double, double, bool, int64_t>())
      .def("run", &Stencil::run);
  module.def("copy", run_copy)
      .def("reduce", run_reduce)
      .def("reduce_type",
           [](int op, const std::string& type) {
             return halation_type_name(
                 halation_reduce_type(static_cast<halation_reduce_op>(op), type_named(type)));
           })
      .def("gemm", run_gemm, given, given, maybe, given, given, given, given)
      .def("gemm_shape", product_shape)
      .def("count", run_count, given, maybe, maybe, given, given, maybe, given, given)
      .def("layout", layout_of);
}

}  // namespace halation::python
