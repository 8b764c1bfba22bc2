#!/usr/bin/env bash
# package.sh CMAKE BUILD_DIR NINJA: a project of its own finds an installed Halation, and adds a pipeline.
set -euo pipefail

examples=$(dirname "$(realpath "$0")")/../examples
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
"$1" --install "$2" --prefix "$work/installed" >/dev/null
mv "$work/installed" "$work/moved here"

cp "$examples/edges.c" "$work"
sed 's/^input photo.*/input photo[y, x, c = 3]: u8/' "$examples/pipelines/edges.pipe" >"$work/edges.pipe"
cat >"$work/CMakeLists.txt" <<'PROJECT'
cmake_minimum_required(VERSION 3.22)
project(App C CXX)
find_package(Halation REQUIRED COMPONENTS pipeline)
halation_add_pipeline(edges SOURCE edges.pipe ISAS baseline)
add_executable(app edges.c)
target_link_libraries(app PRIVATE edges)
PROJECT
"$1" -S "$work" -B "$work/build" -G Ninja "-DCMAKE_MAKE_PROGRAM=$3" "-DCMAKE_PREFIX_PATH=$work/moved here"
"$1" --build "$work/build"
[[ $("$work/build/app") == "0 255 255 0: 2 strong" ]]

# A schedule that appears later is followed.
echo "stage absent store" >"$work/edges.schedule"
output=$("$1" --build "$work/build" 2>&1) && exit 1
grep -q "no stage 'absent'" <<<"$output"
