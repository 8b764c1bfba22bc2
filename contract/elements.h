// What is known of each element type.
#pragma once

#include <array>
#include <cstddef>

#include "contract/types.h"

namespace halation::contract {

struct TypeInfo {
  const char* name;
  size_t size;
  int digits;  // bits of magnitude that it holds exactly
  bool is_signed;
};

inline TypeInfo type_info(int type) {
  static constexpr std::array<TypeInfo, 14> types{{{"u8", 1, 8, false},
                                                   {"i8", 1, 7, true},
                                                   {"u16", 2, 16, false},
                                                   {"i16", 2, 15, true},
                                                   {"u32", 4, 32, false},
                                                   {"i32", 4, 31, true},
                                                   {"u64", 8, 64, false},
                                                   {"i64", 8, 63, true},
                                                   {"f32", 4, 24, true},
                                                   {"f64", 8, 53, true},
                                                   {"f16", 2, 11, true},
                                                   {"bf16", 2, 8, true},
                                                   {"c64", 8, 24, true},
                                                   {"c128", 16, 53, true}}};
  return type >= HALATION_U8 && type <= HALATION_C128 ? types[type - HALATION_U8] : TypeInfo{};
}

inline size_t type_size(int type) {
  return type_info(type).size;
}

inline const char* type_name(int type) {
  return type_info(type).name;
}

inline bool is_float(int type) {
  return type == HALATION_F16 || type == HALATION_BF16 || type == HALATION_F32 ||
         type == HALATION_F64;
}

inline bool is_complex(int type) {
  return type == HALATION_C64 || type == HALATION_C128;
}

// Whether every value of the first type is one of the second.
inline bool fits_in(int type, int wider) {
  if (type == HALATION_BF16 && wider == HALATION_F16) return false;  // by its range alone
  const TypeInfo from = type_info(type);
  const TypeInfo to = type_info(wider);
  return from.digits <= to.digits && (to.is_signed || !from.is_signed) &&
         (is_float(wider) || !is_float(type));
}

}  // namespace halation::contract
