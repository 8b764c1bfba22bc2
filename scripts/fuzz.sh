#!/usr/bin/env bash
# fuzz.sh BUILD_DIR SECONDS: the file readers under libFuzzer, with both sanitizers.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$1/fuzz
compiler=$(compgen -c clang++ | grep -E '^clang\+\+(-[0-9]+)?$' | sort -V | tail -1) ||
  { echo "Fuzzing needs clang 16 or newer, with its libclang-rt-dev" >&2; exit 1; }
mkdir -p "$work/corpus"
HALATION_FUZZ_CORPUS=$work/corpus "$1/bin/halation-tests" baseline 'A damaged file*' >/dev/null

flags=(-std=c++20 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
sources=("$PWD"/apps/io/*.cpp "$PWD/tests/fuzz/readers.cpp")
includes=(-I"$PWD" -I"$PWD/runtime/include")
cd "$work"
printf '%s\0' "${sources[@]}" | xargs -0 -n 1 -P "$(nproc)" "$compiler" "${flags[@]}" "${includes[@]}" -c
"$compiler" "${flags[@]}" ./*.o ../lib/libhalation_runtime.a -lpng -ljpeg -ltiff -lisal -lz -lexif -lpugixml -o readers
./readers -max_total_time="$2" -max_len=2048 -timeout=10 corpus
