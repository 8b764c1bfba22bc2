#!/usr/bin/env bash
# wheel.sh BUILD_DIR [git]: pip installs the wheel, or the last commit, far from the checkout. It then
# runs with no compiler on the PATH.
set -euo pipefail

source=$(realpath "$(dirname "$0")/../..")
build=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH
"$source/.venv/bin/python" -m venv env
install=(env/bin/pip install --quiet --disable-pip-version-check)
set -x

if [[ ${2:-} == git ]]; then
  # Its own CMake, Ninja and Halide come by pip. One instruction set shows that as well as all.
  SKBUILD_CMAKE_DEFINE=HALATION_ISAS=baseline PATH=/usr/bin:/bin \
    "${install[@]}" "git+file://$source@$(git -C "$source" rev-parse HEAD)"
else
  PATH=$source/.venv/bin:$PATH "$source/scripts/wheel.sh" "$build"
  "${install[@]}" "$build"/halation-*.whl
  package=$(echo "$work"/env/lib/python*/site-packages/halation)
  [[ -e $package/py.typed && -e $package/_native.pyi ]]
  if grep -rlF "$source/" "$package"; then
    echo "These files name the checkout."
    exit 1
  fi
  if command -v micromamba; then
    ls "$build"/halation-*-manylinux_2_2[78]_x86_64.whl
    if ldd "$package"/bin/* "$package"/halation/halation-lower "$package"/_native*.so | grep '=>' |
      grep -vE "=> $package/|^\s+lib(c|m|dl|pthread|rt)\.so"; then
      echo "These come from the system."
      exit 1
    fi
  else
    echo "SKIPPED: with no micromamba, the wheel is not held to an older glibc"
  fi
fi

cp "$source/examples/pipelines/edges.pipe" .
echo 0,80,0 >row.csv
printf 'input a[y, x]: u8\noutput squares = sum(y, x: a[y, x] * a[y, x])\n' >squares.pipe
export HALATION_CACHE=$work/cache
bare() { env PATH="$work/env/bin" "$@"; }
bare python - <<'PROGRAM'
import numpy as np
import halation as hl
import halation.ndimage as ndi

assert ndi.uniform_filter(np.uint8([0, 90, 0, 0]), 3).tolist() == [30, 30, 30, 0]
assert hl.load("edges.pipe")(np.uint8([[[0] * 3, [100] * 3]])).strong == 2
assert hl.library.pyr_down(np.uint8([[8, 8, 8]])).tolist() == [[8, 8]]
try:
    hl.Pipeline("output b = c")
except SyntaxError as error:
    assert error.offset == 12
else:
    raise AssertionError
PROGRAM
bare halation-stencil row.csv --weights 1 --type u8 -o row.tif
[[ $(bare halation-pipe run squares.pipe --in a=row.tif) == "squares = 6400" ]]
[[ $(bare halation-pipe run otsu --in image=row.tif) == "result = 0" ]]
# A static library still takes the system's tools.
env/bin/halation-pipe compile edges.pipe --isa baseline --out-dir edges
cc -Iedges "$source/examples/edges.c" edges/libedges.a -lstdc++ -lm -o edges/app
[[ $(edges/app) == "0 255 255 0: 2 strong" ]]

# All but compiling works without Halide.
rm env/lib/python*/site-packages/halation/halation/libHalide*
[[ $(bare python -c 'import halation; print(halation.reduce([1, 2]))') == 3 ]]
