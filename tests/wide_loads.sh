#!/usr/bin/env bash
# wide_loads.sh BUILD_DIR: the CUDA kernels that reach the speed of memory through 16-byte loads
# still have them. Halide falls back to narrow ones, without a word, where it cannot prove alignment.
set -euo pipefail
cd "$1"

status=0
for object in kernels/stencil_f32_{{cross5,dense3,dense5}_words1,star_aligned}_cuda.ptx \
  kernels/stencil_u16_{dense3,largest3}_words1_cuda.ptx \
  kernels/addmv_{f32,f16,bf16}_aligned_rows_cuda.ptx kernels/gemm_f32_aligned_cuda.ptx \
  kernels/count_u32_total_cuda.ptx benchmarks/cross.pipeline/libcross.a \
  examples/harris.pipeline/libharris.a; do
  # A pipeline's object holds its PTX as text.
  loads=$(grep -acE 'ld\.global[.a-z]*\.(v4\.[bfsu]32|v2\.[bfsu]64)' "$object") || status=1
  echo "$object has $loads loads of 16 bytes"
done
exit $status
