set(family stencil)

# A last tile moves inwards over the one before, so both must compute the same bits.
function(add_stencil generator type)
  list(TRANSFORM ARGN REPLACE ^CUDA$ CUDA_STRICT)
  halation_add_kernel(${generator} TYPE ${type} ${ARGN} PARAMS type=${${type}})
endfunction()

# Padding only moves bits, so it goes by size.
foreach(type u8 u16 u32 u64)
  add_stencil(pad ${type} CPU CUDA)
endforeach()

# Reads `type`, adds up in `sum`, and stores `result`.
function(add_sum operation type sum result)
  add_stencil(sum ${type} OPERATION ${operation} ${ARGN} PARAMS sum=${${sum}} result=${${result}})
endfunction()
foreach(type u8 u16 i16 f16 f32)
  add_sum(sum ${type} f32 ${type} CPU_TUNED CUDA)
endforeach()
foreach(type u8 u16 i16)
  add_sum(sum_to_f32 ${type} f32 f32 CPU_TUNED CUDA)
endforeach()
add_sum(sum_to_i16 u8 f32 i16 CPU_TUNED CUDA)
add_sum(narrow_sum u8 u16 u8 CPU_TUNED)
add_sum(narrow_sum_to_i16 u8 u16 i16 CPU_TUNED)
foreach(type u16 i16 f64)
  add_sum(wide_sum ${type} f64 ${type} CPU_TUNED CUDA)
endforeach()
add_sum(wide_sum i64 i64 i64 CPU CUDA)

foreach(type u8 u16 i16 f16 f32 f64)
  add_stencil(extreme ${type} CPU_TUNED CUDA)
  foreach(shape median3 median5)
    add_stencil(small_tile ${type} OPERATION ${shape} CPU_TUNED CUDA PARAMS shape=${shape})
  endforeach()
endforeach()
foreach(type u8 u16 i16 f32 f64)
  add_stencil(median ${type} CPU_TUNED CUDA)
endforeach()
foreach(type f32 f64)
  add_stencil(median ${type} OPERATION median_of_numbers CPU CUDA PARAMS skips_nan=true)
endforeach()
add_stencil(small_tile f32 OPERATION gradient CPU_TUNED CUDA PARAMS shape=gradient)
add_stencil(small_tile f64 OPERATION gradient CPU CUDA PARAMS shape=gradient)
add_stencil(small_tile f32 OPERATION cross5 CPU_TUNED PARAMS shape=cross5)

# Both ends of a filter with alpha, or one that skips NaN. `number` is the type of their scalars.
function(add_cover operation pixel plane number)
  set(number ${${number}})
  halation_add_kernel(weigh OPERATION ${operation} TYPE ${pixel} ${ARGN} CUDA STRICT
                      PARAMS opaque.type=${number} missing.type=${number} present.type=${number}
                      pixels.type=${${pixel}} output.type=${${plane}})
  halation_add_kernel(unweigh OPERATION un${operation} TYPE ${pixel} ${ARGN} CUDA STRICT
                      PARAMS sum.type=${number} gain.type=${number} alpha_gain.type=${number}
                      first.type=${${plane}} second.type=${${plane}} own.type=${${pixel}}
                      output.type=${${pixel}})
endfunction()
add_cover(weigh u8 f32 f32 CPU_TUNED)
add_cover(hide u8 u8 f32 CPU)
add_cover(weigh f32 f32 f32 CPU)
add_cover(weigh f64 f64 f64 CPU)

# A whole image in one launch. A layout is "image" or "aligned", and then any built-in channels.
add_stencil(small_image f32 OPERATION star7 CPU_TUNED PARAMS shape=star7)
function(add_whole_image shape type)
  foreach(layout image ${ARGN})
    string(REGEX MATCH "[0-9]" channels "${layout}0")
    set(aligned false)
    if(layout MATCHES aligned)
      set(aligned true)
    endif()
    add_stencil(small_image ${type} OPERATION ${shape} LAYOUT ${layout} CUDA
                PARAMS shape=${shape} aligned=${aligned} channels=${channels})
  endforeach()
endfunction()
foreach(shape cross5 box3 box5 star7)
  add_whole_image(${shape} f32 aligned1)
endforeach()
add_whole_image(separable5 u8 image1 image3 aligned1 aligned3)
add_whole_image(box3 u8)
add_whole_image(box5 u8)
add_whole_image(median3 u8 image1 aligned1)

halation_write_table(stencil)
