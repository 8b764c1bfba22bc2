#!/usr/bin/env bash
# Builds the peer of library.local_laplacian, for this CPU and for CUDA, from a checkout of Halide.
# usage: halide-app.sh CHECKOUT HALIDE_PREFIX DIR
set -euo pipefail

app=$1/apps/local_laplacian/local_laplacian_generator.cpp
[[ $3/cuda.so -nt $app ]] && exit
mkdir -p "$3"
c++ -std=c++17 -O1 -I"$2/include" -I"$1/tools" "$app" "$2/lib64/libHalide_GenGen.a" \
  -L"$2/lib64" -lHalide -Wl,-rpath,"$2/lib64" -o "$3/generator"
for device in cpu:host cuda:x86-64-linux-cuda-cuda_capability_80; do
  "$3/generator" -g local_laplacian -e object -o "$3" "target=${device#*:}"
  cc -shared -s -Wl,-Bsymbolic "$3/local_laplacian.o" -lm -o "$3/${device%:*}.so"
done
rm "$3/generator" "$3/local_laplacian.o"
