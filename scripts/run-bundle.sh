#!/usr/bin/env bash
# Runs a bundle on a GPU machine. ./dev bundle installs this as DIR/run.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
[[ -d $here/bin ]] || tar --extract --gzip --file "$here/programs.tar.gz" --directory "$here"

export HALATION_CACHE=$here/cache
libraries=$here/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

tests() {
  GLIBC_TUNABLES=glibc.malloc.tcache_count=0 LD_LIBRARY_PATH=$libraries "$here/bin/halation-tests" "$@"
}

run_tests() {
  local status=0 backend
  tests cuda '~[pipe]' || status=1
  tests cuda '[gpu]' || status=1
  if [[ -e $here/bin/example-cuda-graph ]]; then
    LD_LIBRARY_PATH=$libraries "$here/bin/example-cuda-graph" | grep -x '1 2 3' || status=1
  fi
  for backend in baseline avx2 avx512; do
    # 77 is a skip, which the program reports.
    # Pipelines are compiled beforehand for CUDA alone.
    tests "$backend" '~[pipeline]~[pipe]' || (($? == 77)) || status=1
  done
  return $status
}

run_benchmarks() {
  PYTHONPATH=$here python3 -m benchmarks --library "$here/lib/libhalation_bench.so" \
    --device cuda "$@"
}

# The runtime asks the driver about host pointers, whose errors are no fault.
run_sanitizer() {
  local tool=$1 family left_out=
  shift
  # racecheck takes many minutes over each of these, and smaller cases run the same kernels.
  [[ $tool != racecheck ]] || left_out='~[huge]'
  (($# > 0)) || set -- transfer stencil reduce addmv gemm count pipeline
  for family in "$@"; do
    LD_LIBRARY_PATH=$libraries compute-sanitizer --tool "$tool" --error-exitcode 1 --report-api-errors no \
      "$here/bin/halation-tests" cuda "[$family]$left_out"
  done
}

tune() {
  tests cuda "[$1]"
  PYTHONPATH=$here python3 -m benchmarks.compare "$@" --device cuda \
    --before "$here/before/$1.cuda.so" --after "$here/lib/libhalation_bench.so"
}

compare_with_cudnn() {
  PYTHONPATH=$here python3 -m benchmarks.cudnn_agreement --library "$here/lib/libhalation_bench.so"
}

compare_with_autoschedulers() {
  PYTHONPATH=$here python3 -m benchmarks.autoschedulers time --device cuda \
    --library "$here/lib/libhalation_bench.so" --folder "$here/autoscheduled"
}

case ${1:-all} in
  test) run_tests ;;
  bench) run_benchmarks "${@:2}" ;;
  memcheck | racecheck) run_sanitizer "$@" ;;
  tune) tune "${2:?name a family}" "${@:3}" ;;
  cudnn) compare_with_cudnn ;;
  autoschedulers) compare_with_autoschedulers ;;
  all) (run_tests) && compare_with_cudnn && run_benchmarks ;;
  *)
    echo "usage: run [test | cudnn | autoschedulers | bench [--device cpu|cuda] [--only PREFIX] [--json FILE]" >&2
    echo "            | memcheck [FAMILY...] | racecheck [FAMILY...] | tune FAMILY [--only PREFIX]]" >&2
    exit 2
    ;;
esac
