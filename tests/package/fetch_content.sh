#!/usr/bin/env bash
# fetch_content.sh CMAKE: a project builds the last commit as a part of itself, with no Halide at hand.
set -euo pipefail

source=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cat >"$work/CMakeLists.txt" <<PROJECT
cmake_minimum_required(VERSION 3.28)
project(App CXX)
include(FetchContent)
set(HALATION_ISAS host)
FetchContent_Declare(Halation GIT_REPOSITORY "file://$source" GIT_TAG $(git -C "$source" rev-parse HEAD)
                     EXCLUDE_FROM_ALL)
FetchContent_MakeAvailable(Halation)
add_executable(app "$source/examples/blur.cpp")
target_link_libraries(app PRIVATE Halation::stencil)
PROJECT
export PATH=/usr/bin:/bin
"$1" -S "$work" -B "$work/out" -DCMAKE_BUILD_TYPE=Release
"$1" --build "$work/out" --parallel "$(nproc)"
[[ $("$work/out/app") == "10 20 10" ]]
