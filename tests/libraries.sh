#!/usr/bin/env bash
# libraries.sh BUILD_DIR NM: what the built libraries may and may not hold.
set -euo pipefail

symbols=$("$2" --extern-only --format=posix "$1"/lib/libhalation_*.a 2>/dev/null | cut -d' ' -f1)
grep -qx halation_stencil <<<"$symbols"

# Halide's names would merge with an application's own Halide runtime, or need libHalide. Ours may
# still take Halide's structs.
if c++filt --no-params <<<"$symbols" | grep -E '^(halide_|Halide::)'; then
  echo "These symbols have Halide's names."
  exit 1
fi

# The shared library has each function of the headers but a pipeline's, and nothing else.
headers=$(dirname "$0")/../runtime/include/halation
diff <("$2" --dynamic --defined-only --format=posix "$1/lib/libhalation.so" | cut -d' ' -f1 | sort) \
  <(grep -ohP 'HALATION_API [^(]*\K\bhalation_(?!pipeline)\w+(?=\()' "$headers"/*.h | sort)

# Without a word, Halide moves a Func whose size it cannot prove to global memory, and runs a stage
# that has no GPU schedule on the host.
shopt -s nullglob
for object in "$1"/kernels/*_cuda.o; do
  if grep -aoE 'halation_rt_(device_malloc|copy_to_host)' "$object"; then
    echo "$object allocates on the GPU, or computes on the host."
    exit 1
  fi
done
