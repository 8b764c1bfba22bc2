set(family stencil)

# A last tile moves inwards over the one before, so both must compute the same bits.
function(add_stencil generator type)
  list(TRANSFORM ARGN REPLACE ^CUDA$ CUDA_STRICT)
  halation_add_kernel(${generator} TYPE ${type} ${ARGN} PARAMS type=${${type}})
endfunction()

# Padding only moves bits, so it goes by size.
foreach(type u8 u32 u64)
  add_stencil(pad ${type} CPU CUDA)
endforeach()

foreach(type u8 f32)
  add_stencil(sum ${type} CPU_TUNED CUDA PARAMS sum=float32)
  add_stencil(extreme ${type} CPU_TUNED CUDA)
  add_stencil(median ${type} CPU_TUNED CUDA)
  foreach(shape median3 median5)
    add_stencil(small_tile ${type} OPERATION ${shape} CPU_TUNED CUDA PARAMS shape=${shape})
  endforeach()
endforeach()
add_stencil(sum u8 OPERATION narrow_sum CPU_TUNED PARAMS sum=uint16)
add_stencil(sum i64 CPU CUDA PARAMS sum=int64)
add_stencil(sum f64 CPU CUDA PARAMS sum=float64)
add_stencil(extreme f64 CPU CUDA)
add_stencil(median f64 CPU CUDA)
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
