#include "runtime/pipeline/params.h"

#include <cmath>
#include <cstdio>
#include <cstring>

#include "contract/extent_formula.h"
#include "runtime/core/error.h"

namespace halation::detail::pipeline {
namespace {

template <class T>
long double read_as(const void* value) {
  T number;
  std::memcpy(&number, value, sizeof number);
  return static_cast<long double>(number);
}

// A long double holds every 64-bit integer.
long double number_of(int type, const void* value) {
  switch (type) {
    case HALATION_U8: return read_as<uint8_t>(value);
    case HALATION_I8: return read_as<int8_t>(value);
    case HALATION_U16: return read_as<uint16_t>(value);
    case HALATION_I16: return read_as<int16_t>(value);
    case HALATION_U32: return read_as<uint32_t>(value);
    case HALATION_I32: return read_as<int32_t>(value);
    case HALATION_U64: return read_as<uint64_t>(value);
    case HALATION_I64: return read_as<int64_t>(value);
    case HALATION_F32: return read_as<float>(value);
    default: return read_as<double>(value);
  }
}

bool holds(int type, long double number) {
  const long double count = std::ldexp(1.0L, static_cast<int>(8 * halation_type_size(type)));
  const long double lowest = halation_type_name(type)[0] == 'u' ? 0 : -count / 2;
  return number == std::floor(number) && number >= lowest && number < lowest + count;
}

}  // namespace

int64_t term_of(const halation_program_param& param, const void* value) {
  if (param.type == HALATION_F32 || param.type == HALATION_F64)
    return contract::float_term(static_cast<double>(number_of(param.type, value)));
  return static_cast<int64_t>(std::min<long double>(number_of(param.type, value), INT64_MAX));
}

void require_valid(const Plan& plan, const halation_program_param& param, const void* value) {
  required(static_cast<const char*>(value), param.name);
  const long double number = number_of(param.type, value);
  if (param.range.count > 0) {
    const long double least = number_of(param.type, &param.range.items[0]);
    const long double most = number_of(param.type, &param.range.items[1]);
    if (std::isnan(number) || number < least || number > most) {
      const auto shown = [](long double own) {
        std::array<char, 64> digits{};
        std::snprintf(digits.data(), digits.size(), own == std::floor(own) ? "%.20Lg" : "%.7Lg",
                      own);
        return std::string(digits.data());
      };
      refuse(param.name, " is ", shown(number), "; give one from ", shown(least), " to ",
             shown(most));
    }
  }
  for (const int id : each(param.fills)) {
    const Array& array = plan.arrays.items[id];
    if (holds(array.type, number)) continue;
    refuse(param.name, " is ", static_cast<double>(number), "; a constant border of ", array.name,
           " needs a value of its type, ", halation_type_name(array.type));
  }
}

}  // namespace halation::detail::pipeline
