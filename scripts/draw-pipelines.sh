#!/usr/bin/env bash
# Draws the pictures of docs/guide/pipelines.md and stepping.md. Run it after ./dev build.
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

out=docs/images/stepping
mkdir -p $out
cat >"$work/fields.pipe" <<'PIPE'
input one[k = 1]: u8
axis y = 160
axis x = 160
def spot(y, x, row, column) = exp(-f32((y - row) * (y - row) + (x - column) * (x - column)) / 30)
output pluck[y, x]: f32 = one[0] * spot(y, x, 60, 70)
output charge[y, x]: f64 = spot(y, x, 60, 55) - spot(y, x, 100, 105)
PIPE
cat >"$work/signed.pipe" <<'PIPE'
input a[y, x]: f64
const up = [40, 190, 220]
const down = [220, 150, 40]
level[y, x] = a[y, x] / max(y, x: abs(a[y, x]))
output picture[y, x, c = 3]: u8 = 255 - select(level[y, x] > 0, up[c], -down[c]) * level[y, x]
PIPE
halation-pipe run "$work/fields.pipe" --in one=1 --out pluck="$work/pluck.npy" --out charge="$work/charge.npy"
for steps in 0 100 250 600; do
  example membrane --in start="$work/pluck.npy" --set steps=$steps --out height="$work/field.npy"
  halation-pipe run "$work/signed.pipe" --in a="$work/field.npy" --out picture=$out/wave$steps.png
done
for most in 10 25 100000; do
  example poisson --in charge="$work/charge.npy" --set most=$most --out potential="$work/field.npy"
  halation-pipe run "$work/signed.pipe" --in a="$work/field.npy" --out picture=$out/poisson$most.png
done
