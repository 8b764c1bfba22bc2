#!/usr/bin/env bash
# libraries.sh BUILD_DIR: what the built libraries may and may not hold.
set -euo pipefail

symbols=$(nm --extern-only --format=posix "$1"/lib/libhalation_*.a 2>/dev/null | cut -d' ' -f1)
grep -qx halation_stencil <<<"$symbols"

# Halide's names would merge with an application's own Halide runtime, or need libHalide. Ours may
# still take Halide's structs.
if c++filt --no-params <<<"$symbols" | grep -E '^(halide_|Halide::)'; then
  echo "These symbols have Halide's names."
  exit 1
fi

# Without a word, Halide moves a Func whose size it cannot prove to global memory, and runs a stage
# that has no GPU schedule on the host.
shopt -s nullglob
for object in "$1"/kernels/*_cuda.o; do
  if grep -aoE 'halation_rt_(device_malloc|copy_to_host)' "$object"; then
    echo "$object allocates on the GPU, or computes on the host."
    exit 1
  fi
done
