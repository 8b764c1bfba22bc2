#!/usr/bin/env bash
# generate-kernel.sh PROGRAM STEM OBJCOPY RENAMES CACHE CUDA_BIN ARCHITECTURES GENERATOR PARAMETER...
#
# Writes one row of the kernel table, as STEM.o. ARCHITECTURES is a list with commas, or -, of the GPUs
# whose machine code goes in it too. CACHE is a folder, or -, that keeps objects by their scheduled
# pipeline, so that an edit to one schedule compiles only the kernels that it changes.
set -euo pipefail
program=$1 stem=$2 objcopy=$3 renames=$4 cache=$5 tools=$6 architectures=$7 generator=$8
shift 8
row=${stem##*/}
trap 'rm -f "$stem".{device_code,ptx,fatbin} "$stem".*.cubin' EXIT

add_machine_code() {
  local registers architecture cap=() images=() section=.rodata.machine_code
  registers=$("$program" registers "$generator" "$@")
  ((registers == 0)) || cap=("--maxrregcount=$registers")
  tr -d '\0' <"$stem.device_code" >"$stem.ptx"
  for architecture in ${architectures//,/ }; do
    "$tools/ptxas" "--gpu-name=sm_$architecture" "${cap[@]}" "$stem.ptx" -o "$stem.$architecture.cubin"
    images+=("--image3=kind=elf,sm=$architecture,file=$stem.$architecture.cubin")
  done
  "$tools/fatbinary" -64 -compress-all "--create=$stem.fatbin" "${images[@]}"
  "$objcopy" --add-section "$section=$stem.fatbin" --set-section-flags "$section=alloc,load,readonly,data" \
    --add-symbol "halation_kernel_${row}_machine_code=$section:0,global,object" "$stem.o"
  # This has no effect on a section that the same command adds.
  "$objcopy" --set-section-alignment "$section=16" "$stem.o"
}

if [[ $cache != - ]]; then
  key=$({
    "$program" fingerprint "$generator" "$@"
    echo "$row $architectures $*"
    cat "$renames" "$0"
  } | sha256sum)
  kept=$cache/$row.${key:0:32}.o
  [[ ! -f $kept ]] || { cp "$kept" "$stem.o" && exit; }
fi

outputs=object
[[ $row != *_cuda* ]] || outputs+=,device_code
"$program" -g "$generator" -f "halation_kernel_$row" -n "$row" -e $outputs -o "${stem%/*}" "$@"
"$objcopy" "--redefine-syms=$renames" "$stem.o"
# See smaller_halves() in schedules/passes/intrinsics.cpp. The text keeps its length.
[[ $row != *_cuda[0-9]* ]] ||
  LC_ALL=C sed -i 's/mul24\.lo\.s32/min.f16x2   /g; s/mul24\.lo\.u32/max.f16x2   /g' "$stem".{o,device_code}
[[ $architectures == - ]] || add_machine_code "$@"

if [[ $cache != - ]]; then
  mkdir -p "$cache"
  cp "$stem.o" "$kept.$$" && mv "$kept.$$" "$kept"
fi
