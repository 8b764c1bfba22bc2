#!/usr/bin/env bash
# generate-kernel.sh PROGRAM STEM OBJCOPY RENAMES CACHE CUDA_BIN ARCHITECTURES GENERATOR PARAMETER...
#
# Writes one row of the kernel table, as STEM.o, with any PTX beside it. ARCHITECTURES is a list with commas, or -, of the GPUs
# whose machine code goes in it too. CACHE is a folder, or -, that keeps objects by their scheduled
# pipeline, so that an edit to one schedule compiles only the kernels that it changes.
set -euo pipefail
program=$1 stem=$2 objcopy=$3 renames=$4 cache=$5 tools=$6 architectures=$7 generator=$8
shift 8
row=${stem##*/}
trap 'rm -f "$stem.fatbin" "$stem".*.cubin' EXIT

add_machine_code() {
  local registers architecture cap=() images=() section=.rodata.machine_code
  registers=$("$program" registers "$generator" "$@")
  ((registers == 0)) || cap=("--maxrregcount=$registers")
  for architecture in ${architectures//,/ }; do
    "$tools/ptxas" "--gpu-name=sm_$architecture" "${cap[@]}" "$stem.ptx" -o "$stem.$architecture.cubin"
    images+=("--image3=kind=elf,sm=$architecture,file=$stem.$architecture.cubin")
  done
  # Toolkits before 12.8 have one mode.
  [[ $("$tools/fatbinary" --help) != *compress-mode* ]] || images+=(-compress-mode=size)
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
  if [[ -f $kept ]]; then
    [[ $row != *_cuda* ]] || cp "${kept%.o}.ptx" "$stem.ptx"
    cp "$kept" "$stem.o"
    exit
  fi
fi

"$program" object "$stem" "$generator" "$@"
"$objcopy" "--redefine-syms=$renames" "$stem.o"
[[ $architectures == - ]] || add_machine_code "$@"

if [[ $cache != - ]]; then
  mkdir -p "$cache"
  [[ $row != *_cuda* ]] || cp "$stem.ptx" "${kept%.o}.ptx"
  cp "$stem.o" "$kept.$$" && mv "$kept.$$" "$kept"
fi
