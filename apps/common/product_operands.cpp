#include "apps/common/product_operands.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "apps/io/nodata.h"

namespace halation::apps {
namespace {

struct Types {
  halation_type factors, output;
};

bool is_integer(int type) {
  return type <= HALATION_I64;
}

// Up to here the kernels scale integers exactly.
bool is_whole(std::complex<double> factor) {
  return factor == std::round(factor.real()) && std::abs(factor) <= 0x1p32;
}

bool fits_single_precision(const Array& array) {
  return array.type == HALATION_F32 || array.type == HALATION_C64 ||
         halation_type_size(array.type) <= 2;
}

// As NumPy promotes, but an image makes it single precision, and integers widen so as not to wrap.
Types natural_types(const std::vector<Array>& arrays, const Factors& factors) {
  const auto all = [&](const auto& test) { return std::ranges::all_of(arrays, test, &View::type); };
  const bool has_image = std::ranges::any_of(arrays, io::is_image, &Array::format);
  const bool is_real =
      all(std::not_fn(io::is_complex)) && factors.alpha.imag() == 0 && factors.beta.imag() == 0;
  const bool of_integers = all(is_integer);
  if (of_integers && !has_image && is_whole(factors.alpha) && is_whole(factors.beta)) {
    if (arrays[0].type != HALATION_I8 || arrays[1].type != HALATION_I8) {
      return {HALATION_I32, HALATION_I64};
    }
    const bool fits_i32 =
        all([](int type) { return type == HALATION_I32 || halation_type_size(type) <= 2; });
    return {HALATION_I8, fits_i32 ? HALATION_I32 : HALATION_I64};
  }
  if (is_real && all([](int type) { return type == HALATION_F16; })) {
    return {HALATION_F16, HALATION_F16};
  }
  const bool is_single =
      has_image || (!of_integers && std::ranges::all_of(arrays, fits_single_precision));
  if (is_real)
    return is_single ? Types{HALATION_F32, HALATION_F32} : Types{HALATION_F64, HALATION_F64};
  return is_single ? Types{HALATION_C64, HALATION_C64} : Types{HALATION_C128, HALATION_C128};
}

// A result is rounded once, and is as precise as the type that was asked for.
Types widened_for(halation_type result, Types types) {
  if (result == types.output) return types;
  const bool is_double = result == HALATION_F64 || result == HALATION_C128;
  if (io::is_complex(types.output)) {
    if (!io::is_complex(result)) {
      fail("--type: the result is complex, and ", halation_type_name(result), " is not");
    }
    return is_double ? Types{HALATION_C128, HALATION_C128} : types;
  }
  if (is_double || (is_integer(types.output) && !is_integer(result))) {
    return {HALATION_F64, HALATION_F64};
  }
  if (is_integer(types.output)) return {types.factors, HALATION_I64};
  return {types.factors, types.output == HALATION_F16 ? HALATION_F32 : types.output};
}

Array converted(const Operand& operand, halation_type type) {
  // A matrix stored by columns stays so.
  if (operand.array.type == type) return operand.array;
  if (!is_integer(type)) return operand.array.as(type);
  const std::optional<Array> exact = operand.array.exactly_as(type);
  if (!exact) {
    fail(operand.path, ": it holds integers that do not fit ", halation_type_name(type),
         "; --type f64 computes with floats");
  }
  return *exact;
}

}  // namespace

Operand operand_from(const std::string& path, const Array& file) {
  Array array = io::with_nodata_as_nan(file.without_alpha());
  if (array.format == Format::csv && array.is_integer()) array = array.as(HALATION_F64);
  const int samples = array.picture ? array.picture->axis('S') : -1;
  if (samples < 0) return {path, array};
  if (array.shape[samples] > 1)
    fail(path, ": a colour image is no matrix; halation-reduce --op mean makes a grey one");
  return {path, array.without_axis(samples)};
}

Promoted promote(const Operand& left, const Operand& right, const std::optional<Operand>& addend,
                 const Factors& factors, const Job& job) {
  std::vector arrays{left.array, right.array};
  if (addend) arrays.push_back(addend->array);
  const Types natural = natural_types(arrays, factors);
  const halation_type result = job.result_type(natural.output);
  const Types types = widened_for(result, natural);
  return {converted(left, types.factors), converted(right, types.factors),
          addend ? std::optional(converted(*addend, types.output)) : std::nullopt, types.output,
          result};
}

}  // namespace halation::apps
