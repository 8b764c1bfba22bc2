add_library(halation_generator_common STATIC common/borders.cpp common/float_bits.cpp
            common/rounding.cpp)
target_include_directories(halation_generator_common PUBLIC
                           ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/include)
target_link_libraries(halation_generator_common PUBLIC Halide::Halide)
# Generators spend their time inside libHalide, so optimising them would only slow the build.
target_compile_options(halation_generator_common PUBLIC -O0)
target_precompile_headers(halation_generator_common PRIVATE <Halide.h>)
set_target_properties(halation_generator_common PROPERTIES
                      ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
# Keeps the precompiled header valid for the executables, which would otherwise get -fPIE.
set_target_properties(halation_generator_common PROPERTIES POSITION_INDEPENDENT_CODE OFF)

# A program per family, so that editing a schedule regenerates that family alone.
foreach(family transfer stencil reduce addmv count)
  set(program halation_${family}_generator)
  file(GLOB sources CONFIGURE_DEPENDS ${family}/*.cpp)
  add_executable(${program} ${sources} ../schedules/cpu/${family}.cpp
                 ../schedules/cuda/${family}.cpp)
  target_link_libraries(${program} PRIVATE halation_generator_common Halide::Generator)
  target_precompile_headers(${program} REUSE_FROM halation_generator_common)
  set_target_properties(${program} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
                        POSITION_INDEPENDENT_CODE OFF)
endforeach()
target_sources(halation_reduce_generator PRIVATE ../schedules/cpu/prefetch.cpp)
halation_add_halide_runtime(halation_transfer_generator)

set(u8 uint8)
set(i8 int8)
set(u16 uint16)
set(i16 int16)
set(u32 uint32)
set(i32 int32)
set(u64 uint64)
set(i64 int64)
set(f16 float16)
set(bf16 bfloat16)
set(f32 float32)
set(f64 float64)

# Moving data: these are part of the shared runtime.
foreach(type u8 f32)
  halation_add_kernel(transfer convert_${type} GENERATOR convert CPU_TUNED CUDA
                      PARAMS output.type=${${type}})
endforeach()
foreach(type i8 u16 i16 u32 i32 u64 i64 f64 f16 bf16)
  halation_add_kernel(transfer convert_${type} GENERATOR convert CPU CUDA
                      PARAMS output.type=${${type}})
endforeach()
halation_add_kernel(transfer constants GENERATOR constants CUDA)
halation_finish_family(transfer)

# A last tile moves inwards over the one before, so both must compute the same bits.
function(add_stencil type name generator)
  list(TRANSFORM ARGN REPLACE ^CUDA$ CUDA_STRICT)
  halation_add_kernel(stencil ${type}_${name} GENERATOR ${generator} ${ARGN} type=${${type}})
endfunction()
foreach(type u8 u32 u64)
  add_stencil(${type} pad pad CPU CUDA PARAMS)
endforeach()
add_stencil(u8 narrow_sum sum CPU_TUNED PARAMS sum=uint16)
foreach(type u8 f32)
  add_stencil(${type} sum sum CPU_TUNED CUDA PARAMS sum=float32)
  add_stencil(${type} extreme extreme CPU_TUNED CUDA PARAMS)
  add_stencil(${type} median median CPU_TUNED CUDA PARAMS)
  foreach(shape median3 median5)
    add_stencil(${type} ${shape} small_tile CPU_TUNED CUDA PARAMS shape=${shape})
  endforeach()
endforeach()
add_stencil(f32 gradient small_tile CPU_TUNED CUDA PARAMS shape=gradient)
add_stencil(f32 cross5 small_tile CPU_TUNED PARAMS shape=cross5)
add_stencil(f32 star7 small_image CPU_TUNED PARAMS shape=star7)
add_stencil(i64 sum sum CPU CUDA PARAMS sum=int64)
add_stencil(f64 sum sum CPU CUDA PARAMS sum=float64)
add_stencil(f64 extreme extreme CPU CUDA PARAMS)
add_stencil(f64 median median CPU CUDA PARAMS)
add_stencil(f64 gradient small_tile CPU CUDA PARAMS shape=gradient)
# A whole image in one launch. A layout is "image" or "aligned", and then any built-in channels.
function(add_whole_image type shape)
  cmake_parse_arguments(arg "" ALIGNED_REGISTERS "" ${ARGN})
  list(TRANSFORM arg_ALIGNED_REGISTERS PREPEND "REGISTERS;")
  foreach(layout image ${arg_UNPARSED_ARGUMENTS})
    string(REGEX MATCH "[0-9]" channels "${layout}0")
    set(rest PARAMS aligned=false)
    if(layout MATCHES aligned)
      set(rest ${arg_ALIGNED_REGISTERS} PARAMS aligned=true)
    endif()
    add_stencil(${type} ${shape}_${layout} small_image CUDA ${rest} shape=${shape}
                channels=${channels})
  endforeach()
endfunction()
foreach(shape cross5 box3 box5)
  add_whole_image(f32 ${shape} aligned1)
endforeach()
# Uncapped, the few blocks on the border would claim registers that cost the rest their occupancy.
add_whole_image(f32 star7 aligned1 ALIGNED_REGISTERS 64)
add_whole_image(u8 separable5 image1 image3 aligned1 aligned3 ALIGNED_REGISTERS 64)
add_whole_image(u8 box3)
add_whole_image(u8 box5)
add_whole_image(u8 median3 image1 aligned1)
halation_finish_family(stencil)

# A fold's kernels, each for the devices that follow its layout. `words` are its outputs' types.
function(add_fold type name fold words)
  cmake_parse_arguments(arg "" "" "across;along;short_rows" ${ARGN})
  set(outputs "")
  foreach(word IN LISTS words)
    list(APPEND outputs ${${word}})
  endforeach()
  list(JOIN outputs , outputs)
  foreach(layout across along short_rows)
    if(arg_${layout})
      halation_add_kernel(reduce ${type}_${name}_${layout} ${arg_${layout}} STRICT GENERATOR fold
          PARAMS fold=${fold} layout=${layout} input.type=${${type}} output.type=${outputs})
    endif()
  endforeach()
endfunction()
# With fewer registers, NVIDIA's assembler waits for each load before it starts the next.
set(roomy CUDA REGISTERS 48)
set(tuned across CPU_TUNED CUDA along CPU_TUNED ${roomy})
add_fold(u8 sum sum f64 ${tuned})
add_fold(u8 sum_to_u8 sum u8 across CPU_TUNED CUDA)
add_fold(u8 sum_to_i64 sum i64 across CPU_TUNED CUDA)
add_fold(u8 extreme extreme u8 ${tuned})
add_fold(f32 sum sum f64 ${tuned})
add_fold(f32 sum_to_f32 sum f32 ${tuned} short_rows CPU_TUNED)
add_fold(f32 extreme extreme f32 ${tuned} short_rows CPU_TUNED)
add_fold(f32 first_pick pick_by_position "f32;i64" across CPU_TUNED ${roomy}
         along CPU_TUNED ${roomy} short_rows CPU_TUNED)
add_fold(f32 locate locate i64 across ${roomy} along ${roomy})

set(plain across CPU CUDA along CUDA)
add_fold(f64 sum sum f64 across CPU CUDA along ${roomy})
# The lowest CPU level compares no vectors of i64, and is five times slower than NumPy at this.
add_fold(f64 extreme extreme f64 ${tuned})
add_fold(f64 sum_to_f32 sum f32 along ${roomy})
add_fold(f64 scaled_sum scaled_sum "f64;f64;f64" ${plain})
add_fold(f64 product product "f64;i64" ${plain})
add_fold(i64 sum integer_sum "i64;f64" ${plain})
add_fold(i64 product integer_product "i64;f64" across CPU CUDA)
foreach(type f32 f64 i64)
  add_fold(${type} pick pick_by_index "${type};i64" ${plain})
endforeach()

# On a GPU these are several times slower through the converting kernel.
foreach(type f16 bf16)
  add_fold(${type} sum sum f64 across CUDA along ${roomy})
  add_fold(${type} extreme extreme f32 across CUDA along ${roomy})
  add_fold(${type} first_pick pick_by_position "f32;i64" across ${roomy} along ${roomy})
endforeach()
add_fold(f32 product product "f64;i64" across CUDA along CUDA)
halation_add_kernel(reduce u8_grey GENERATOR grey CPU_TUNED CUDA)
halation_add_kernel(reduce finish GENERATOR finish CPU CUDA STRICT)
halation_finish_family(reduce)

foreach(layout rows columns)
  halation_add_kernel(addmv f32_${layout} GENERATOR slab_products CPU_TUNED CUDA
                      PARAMS type=float32 layout=${layout})
  halation_add_kernel(addmv f64_${layout} GENERATOR slab_products CPU CUDA
                      PARAMS type=float64 layout=${layout})
endforeach()
halation_add_kernel(addmv f32_rows_aligned GENERATOR slab_products CUDA
                    PARAMS type=float32 layout=aligned_rows)
halation_add_kernel(addmv f32_finish GENERATOR finish CPU CUDA PARAMS type=float32)
halation_add_kernel(addmv f64_finish GENERATOR finish CPU CUDA PARAMS type=float64)
halation_finish_family(addmv)

halation_add_kernel(count f32_events_bins GENERATOR bins CPU_TUNED CUDA
                    PARAMS source=events integer=int32 real=float32)
halation_add_kernel(count f64_events_bins GENERATOR bins CPU_TUNED CUDA PARAMS source=events)
halation_add_kernel(count f64_pairs_bins GENERATOR bins CPU CUDA PARAMS source=pairs)
foreach(source events pairs)
  halation_add_kernel(count f64_${source}_mask GENERATOR mask CPU CUDA PARAMS source=${source})
endforeach()
foreach(type u8 f32)
  halation_add_kernel(count ${type}_pixels GENERATOR pixels CPU_TUNED CUDA
                      PARAMS pixels.type=${${type}})
endforeach()
halation_finish_family(count)
