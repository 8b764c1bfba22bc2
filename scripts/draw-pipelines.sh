#!/usr/bin/env bash
# Draws the pictures of docs/guide/pipelines.md. Run it after ./dev build.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PWD/build/bin:$PATH
out=docs/images/pipelines
photo=docs/images/filters/input.png
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

example() {
  halation-pipe run "examples/pipelines/$1.pipe" "${@:2}" >/dev/null
}

mkdir -p $out
cat >"$work/prepare.pipe" <<'PIPE'
input photo[y, x, c]: u8
output grey[y, x]: u8 = mean(c: photo[y, x, c])
output raw[y, x]: u8 = photo[y, x, y % 2 + x % 2]
PIPE
cat >"$work/scale.pipe" <<'PIPE'
input a[y, x]: f32
output picture[y, x]: u8 = 255 * sqrt(max(a[y, x], 0) / max(y, x: a[y, x]))
PIPE
halation-pipe run "$work/prepare.pipe" --in photo=$photo --out grey="$work/grey.png" --out raw="$work/raw.png"

example edges --in photo=$photo --out edges=$out/edges.png
example unsharp --in photo=$photo --out sharp=$out/unsharp.png
example bilateral --in photo=$photo --out smooth=$out/bilateral.png
example equalise --in grey="$work/grey.png" --out equalised=$out/equalise.png
example bayer --in raw="$work/raw.png" --out photo=$out/bayer.png
example pyramid --in photo=$photo --out half=$out/half.png --out quarter=$out/quarter.png --out eighth=$out/eighth.png
example harris --in grey="$work/grey.png" --out response="$work/response.npy"
halation-pipe run "$work/scale.pipe" --in a="$work/response.npy" --out picture=$out/harris.png
