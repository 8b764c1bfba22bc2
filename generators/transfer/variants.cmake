# Moving data: these are part of the runtime that all families share.
set(family transfer)

foreach(type u8 u16 i16 f16 bf16 f32 f64)
  halation_add_kernel(convert TYPE ${type} CPU_TUNED CUDA PARAMS output.type=${${type}})
endforeach()
foreach(type i8 u32 i32 u64 i64)
  halation_add_kernel(convert TYPE ${type} CPU CUDA PARAMS output.type=${${type}})
endforeach()
halation_add_kernel(constants CUDA)

halation_write_table(core)
