#!/usr/bin/env bash
# add-machine-code.sh CUDA_BIN OBJCOPY STEM SYMBOL REGISTERS ARCHITECTURE...
# Assembles the PTX in STEM.device_code, and adds it to STEM.o as a fatbin. 0 registers is no cap.
set -euo pipefail

tools=$1 objcopy=$2 stem=$3 symbol=$4 cap=() images=()
(($5 == 0)) || cap=("--maxrregcount=$5")
shift 5
trap 'rm -f "$stem".{device_code,ptx,fatbin} "$stem".*.cubin' EXIT

tr -d '\0' <"$stem.device_code" >"$stem.ptx"
for architecture in "$@"; do
  "$tools/ptxas" "--gpu-name=sm_$architecture" "${cap[@]}" "$stem.ptx" -o "$stem.$architecture.cubin"
  images+=("--image3=kind=elf,sm=$architecture,file=$stem.$architecture.cubin")
done
"$tools/fatbinary" -64 -compress-all "--create=$stem.fatbin" "${images[@]}"

section=.rodata.machine_code
"$objcopy" --add-section "$section=$stem.fatbin" --set-section-flags "$section=alloc,load,readonly,data" \
  --add-symbol "$symbol=$section:0,global,object" "$stem.o"
# This has no effect on a section that the same command adds.
"$objcopy" --set-section-alignment "$section=16" "$stem.o"
