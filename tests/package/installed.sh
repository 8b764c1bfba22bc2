#!/usr/bin/env bash
# installed.sh STAGE BUILD_DIR WORK_DIR CMAKE: what users do with a package, far from the checkout.
set -euo pipefail

source=$(realpath "$(dirname "$0")/../..")
build=$2 work=$3 cmake=$4
prefix="$work/moved here"
examples=$prefix/share/doc/Halation/examples
# Nothing of the checkout's, Python's or CUDA's is on it.
export PATH=/usr/bin:/bin

skip() {
  echo "SKIPPED: $1"
  exit 77
}

build_project() {
  "$cmake" -S "$1" -B out "-DCMAKE_PREFIX_PATH=$prefix" -DCMAKE_BUILD_TYPE=Release
  "$cmake" --build out
}

pack() {
  "$(dirname "$cmake")/cpack" --config "$build/CPackConfig.cmake" -G TGZ -B .
  tar --extract --file halation-*.tar.gz
  mv halation-*/ "$prefix"
  if grep -rlF -e "$source/" -e "$build/" "$prefix"; then
    echo "These files name the checkout."
    exit 1
  fi
  local notices=$prefix/share/doc/Halation/NOTICES.txt holder
  grep -q 'the Halation authors' "$prefix/share/doc/Halation/LICENSE"
  for holder in 'the Halation authors' 'MIT CSAIL' 'University of Cincinnati'; do grep -q "$holder" "$notices"; done
  # These two are named exactly where they are linked.
  local linked
  linked=$(nm "$prefix"/lib*/libhalation_count.a | grep -c cudaLaunchKernel || true)
  for holder in 'Duane Merrill' 'static CUDA runtime'; do
    (($(grep -c "$holder" "$notices" || true) == (linked > 0)))
  done
}

deb() {
  command -v dpkg-shlibdeps >/dev/null || skip "there is no dpkg-shlibdeps"
  "$(dirname "$cmake")/cpack" --config "$build/CPackConfig.cmake" -G DEB -B .
  dpkg-deb --field halation_*.deb Depends | grep libpng
  dpkg-deb --extract halation_*.deb root
  diff <(cd root/usr && find . | sort) <(cd "$prefix" && find . | sort)
  [[ $(echo 1,2,3 | root/usr/bin/halation-reduce - --axes all) == 6 ]]
}

apps() {
  export PATH=$prefix/bin:$PATH HALATION_CACHE=$PWD/cache
  printf '0,0,0\n0,80,0\n0,0,0\n' | halation-stencil - --weights 1 --type u8 -o dot.png
  halation-stencil dot.png --filter binomial:3 -o soft.tif
  [[ $(halation-reduce soft.tif --axes 0 | xargs) == "20 40 20" ]]
  [[ $(halation-count --image soft.tif --threshold 5 | xargs) == "attribute,count 0,5" ]]
  [[ $(echo 1,1,1 | halation-addmv --mat soft.tif --vec - | xargs) == "20 40 20" ]]
  [[ $(halation-gemm dot.png soft.tif | sed -n 2p) == "800,1600,800" ]]

  ldd "$prefix/lib/halation/halation-lower" | grep -F "$prefix/lib/halation/libHalide.so"
  printf 'input a[y, x]: u8\noutput squares = sum(y, x: a[y, x] * a[y, x])\n' >squares.pipe
  [[ $(halation-pipe run squares.pipe --in a=soft.tif) == "squares = 900" ]]
}

consumer() {
  cmake=$source/.venv/oldest-cmake/cmake/data/bin/cmake
  [[ -x $cmake ]] || skip "./dev test installs CMake 3.22"
  "$cmake" --version | grep 'version 3\.22\.'
  build_project "$examples/consumer"
  out/consumer
  if grep -E '^(Halide|Python|CUDA)' out/CMakeCache.txt || ldd out/consumer | grep -iE 'hal|cuda'; then
    exit 1
  fi
  strip out/consumer
  ls -l out/consumer
  (($(stat --format=%s out/consumer) < 16 << 20))
}

plain_c() {
  cat >CMakeLists.txt <<PROJECT
cmake_minimum_required(VERSION 3.22)
project(App C)
find_package(Halation REQUIRED)
foreach(library halation addmv shared)
  add_executable(\${library} "$examples/addmv.c")
  target_link_libraries(\${library} PRIVATE Halation::\${library})
endforeach()
PROJECT
  build_project .
  for program in halation addmv shared; do [[ $(out/$program) == "34 78" ]]; done
}

pkg_config() {
  command -v pkg-config >/dev/null || skip "there is no pkg-config"
  export PKG_CONFIG_PATH
  PKG_CONFIG_PATH=$(dirname "$prefix"/lib*/pkgconfig/halation.pc)
  # xargs reads the escaped space in the prefix.
  pkg-config --cflags --libs halation | xargs cc -std=c99 -o shared "$examples/addmv.c"
  [[ $(LD_LIBRARY_PATH=$PKG_CONFIG_PATH/.. ./shared) == "34 78" ]]
  pkg-config --cflags --libs halation-static | xargs cc -std=c99 -o static "$examples/addmv.c"
  [[ $(./static) == "34 78" ]]
}

pipeline() {
  cp "$examples/edges.c" .
  sed 's/^input photo.*/input photo[y, x, c = 3]: u8/' "$examples/pipelines/edges.pipe" >edges.pipe
  cat >mixed.c <<'PROGRAM'
#include <halation/halation.h>
#include <stdio.h>
#include "edges.h"
int main(void) {
  edges_run(NULL, NULL, NULL, NULL, NULL);
  puts(halation_last_error());
  halation_addmv(NULL, NULL, NULL, NULL, NULL, NULL);
  puts(halation_last_error());
}
PROGRAM
  cat >CMakeLists.txt <<'PROJECT'
cmake_minimum_required(VERSION 3.22)
project(App C)
find_package(Halation REQUIRED COMPONENTS pipeline shared)
halation_add_pipeline(edges SOURCE edges.pipe ISAS baseline)
add_executable(app edges.c)
target_link_libraries(app PRIVATE edges)
add_executable(mixed mixed.c)
target_link_libraries(mixed PRIVATE edges Halation::shared)
PROJECT
  build_project .
  [[ $(out/app) == "0 255 255 0: 2 strong" ]]
  grep -q 'MIT CSAIL' out/edges.pipeline/edges.notices.txt
  # With two runtimes in one program, each failure still leaves its message.
  [[ $(out/mixed | cut -d' ' -f1 | xargs) == "photo mat" ]]

  # A schedule that appears later is followed.
  echo "stage absent store" >edges.schedule
  output=$("$cmake" --build out 2>&1) && exit 1
  grep -q "no stage 'absent'" <<<"$output"
}

application() {
  mkdir 'my parts'
  printf 'input a[y, x]\nparam r: i32 in 0..9\noutput b[y, x] = max(i in -r..r: a[y, x + i]) + 0\n' >'my parts/grow.pipe'
  cat >peaks.pipe <<'PIPELINE'
use "my parts/grow.pipe"
use pyr_down
input frame[y, x]
param r: i32 in 0..2 = 0
const level = 0
half[v, u] = pyr_down(frame)
grown = grow(half, r)
output points[n, k] = where(v, u: grown[v, u] > level) limit 8
PIPELINE
  cat >app.c <<'PROGRAM'
#include <stdio.h>
#include "level.h"
#include "peaks.h"
int main(void) {
  uint8_t pixels[12] = {0, 0, 0, 0, 240};
  int64_t indices[8][2];
  const int64_t shape[] = {1, 12};
  const halation_view frame = halation_dense_view(pixels, HALATION_U8, HALATION_CPU, 2, shape);
  const peaks_params params = {.r = 1};
  halation_view points;
  peaks_lengths lengths;
  if (peaks_shapes(&frame, &points, &params) != HALATION_OK) return 1;
  points.data = indices;
  if (peaks_run(&frame, &points, &params, NULL, &lengths) != HALATION_OK) return 1;
  uint8_t between = 9;
  const halation_view scalar = halation_dense_view(&between, HALATION_U8, HALATION_CPU, 0, shape);
  if (level_run(&frame, &scalar, NULL, NULL) != HALATION_OK || between != 0) return 1;
  printf("%d from %d\n", (int)lengths.points, (int)indices[0][1]);
}
PROGRAM
  cat >CMakeLists.txt <<'PROJECT'
cmake_minimum_required(VERSION 3.22)
project(App C)
find_package(Halation REQUIRED COMPONENTS pipeline)
halation_add_pipeline(peaks SOURCE peaks.pipe ISAS baseline INPUTS "frame[y, x]: u8" SET level=50)
halation_add_pipeline(level SOURCE otsu ISAS baseline INPUTS "image[y, x]: u8")
add_executable(app app.c)
target_link_libraries(app PRIVATE peaks level)
PROJECT
  build_project .
  [[ $(out/app) == "3 from 1" ]]
  # An edit to a file that it uses is followed.
  sed -i 's/+ 0/+ 40/' 'my parts/grow.pipe'
  "$cmake" --build out
  [[ $(out/app) == "5 from 0" ]]
}

compiler() {
  cat >CMakeLists.txt <<PROJECT
cmake_minimum_required(VERSION 3.22)
project(App CXX)
find_package(Halation REQUIRED COMPONENTS compiler)
add_executable(app "$examples/formula.cpp")
target_link_libraries(app PRIVATE Halation::compiler)
PROJECT
  build_project .
  [[ $(HALATION_CACHE=cache out/app) == "2 4 255" ]]
  ! ldd out/app | grep libHalide
}

readme() {
  block() { awk -v fence='```'"$1" '/^```/ { inside = $0 == fence; next } inside' "$source/README.md"; }
  block cpp >app.cpp
  block pipe >sharpen.pipe
  block cmake >CMakeLists.txt
  "$prefix/bin/halation-pipe" check sharpen.pipe
  build_project .
  [[ $(out/app) == "$(sed -n 's|.*// prints ||p' app.cpp)" ]]
}

[[ $1 != pack && $1 != remove ]] || rm -rf "$work"
[[ $1 != remove ]] || exit 0
rm -rf "${work:?}/$1"
mkdir -p "$work/$1"
cd "$work/$1"
set -x
"$1"
