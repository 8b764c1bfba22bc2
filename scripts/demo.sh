#!/usr/bin/env bash
# demo.sh BIN_DIR OUT_DIR first|rest|all [IMAGE]: all four kernels, and then a pipeline, on one picture.
# The first step needs only halation-stencil and draw-sample.
set -euo pipefail

PATH=$1:$PATH
mkdir -p "$2"
out=$(realpath --relative-base=. -- "$2")
image=${4:-$out/sample.png}
if (($# < 4)) && [[ $3 != rest ]]; then
  draw-sample "$image"
  echo "Drew $image"
fi

# step WHAT FILE COMMAND...
step() {
  printf '\n%s: %s\n  %s\n  ' "$1" "$out/$2" "${*:3}"
  "${@:3}" -o "$out/$2" --time 2>&1
}

[[ $3 == rest ]] || step "A blur" blurred.png halation-stencil "$image" --filter gaussian:3
[[ $3 != first ]] || exit 0
step "The mean of the channels" grey.png halation-reduce "$image" --op mean
# A 16-bit PNG says so in byte 24, and its levels are 257 times as large.
level=$(($(od -An -tu1 -j24 -N1 "$out/grey.png") == 16 ? 257 : 1))
step "Edges" edges.png halation-stencil "$out/grey.png" --filter sobel --normalize
step "The pixels brighter than 200 of 255" bright.csv \
  halation-count --image "$out/grey.png" --threshold $((200 * level))
echo "  $(awk -F, 'NR > 1 { total += $2 } END { print total + 0 }' "$out/bright.csv") pixels"
step "The mean row" mean-row.npy halation-reduce "$out/grey.png" --op mean --axes 0
step "Each row's product with the mean row" row-products.csv \
  halation-addmv --mat "$out/grey.png" --vec "$out/mean-row.npy"

pipeline=$(realpath --relative-base=. -- "$(dirname "$0")/../examples/pipelines/edges.pipe")
photo=$image
# The pipeline is for 8-bit colour, so any other picture leaves this step to the sample.
if [[ $(od -An -tu1 -j24 -N2 "$out/blurred.png" | tr -s ' ') != " 8 "[26] ]]; then
  photo=$out/sample.png
  draw-sample "$photo"
fi
command=(halation-pipe run "$pipeline" --in "photo=$photo" --out "edges=$out/fused-edges.png")
printf '\nGrey, edges and their count, from formulas: %s\n  %s\n' "$out/fused-edges.png" "${command[*]}"
"${command[@]}" --time 2>&1 | sed 's/^/  /'
