#!/usr/bin/env bash
# Runs a bundle on a GPU machine. ./dev bundle installs this as DIR/run.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
[[ -d $here/bin ]] || tar --extract --no-same-owner --xz --file "$here/programs.tar.xz" --directory "$here"

export HALATION_CACHE=$here/cache HALIDE_APP=$here/halide_app
libraries=$here/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

tests() {
  GLIBC_TUNABLES=glibc.malloc.tcache_count=0 LD_LIBRARY_PATH=$libraries "$here/bin/halation-tests" "$@"
}

# Prints a line, and the whole log of a suite that fails. 77 is a skip, which the program explains.
suite() {
  local log status=0 start=$SECONDS
  log=$(tests "$1" "[$2]" 2>&1) || status=$?
  case $status in
    0) echo "passed  $2.$1 in $((SECONDS - start)) s" && grep SKIPPED <<<"$log" || true ;;
    77) echo "$2.$1 $log" ;;
    *) printf 'FAILED  %s\n%s\n' "$2.$1" "$log" && return 1 ;;
  esac
}

run_tests() {
  local status=0 tag backend job jobs=()
  start() {
    suite "$@" &
    jobs+=($!)
  }
  for tag in transfer stencil reduce addmv gemm count runtime; do
    for backend in cuda baseline avx2 avx512; do
      while (($(jobs -rp | wc -l) >= $(nproc))); do sleep 0.2; done
      start "$backend" "$tag"
    done
  done
  # Pipelines are compiled beforehand for CUDA alone.
  for tag in pipeline apps; do start cuda "$tag"; done
  for tag in threads endurance cblas apps files language; do start baseline "$tag"; done
  for job in "${jobs[@]}"; do wait "$job" || status=1; done

  # These measure or fill the GPU's memory, so each has the card to itself.
  for tag in gpu endurance; do suite cuda "$tag" || status=1; done
  if [[ -e $here/bin/example-cuda-graph ]]; then
    LD_LIBRARY_PATH=$libraries "$here/bin/example-cuda-graph" | grep -x '1 2 3' || status=1
  fi
  echo "The tests took $SECONDS s, and $( ((status == 0)) && echo passed || echo FAILED)."
  return $status
}

run_benchmarks() {
  PYTHONPATH=$here:$here/lib/python python3 -m benchmarks --library "$here/lib/libhalation_bench.so" \
    --device cuda "$@"
}

# A bundle has no Halide, so of the pipelines it runs only those that need a GPU.
test_python() {
  PYTHONPATH=$here/lib/python python3 -m pytest -q -rs "$here"/tests/python/test_{applications,arrays,functions,gpu,library,ndimage,pipelines,stepping}.py \
    -k 'test_gpu or cupy or cuda or (torch and not test_applications and not test_stepping)' "$@"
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

# The driver's cache would hide what a first call compiles.
time_first_calls() {
  echo "With machine code"
  CUDA_CACHE_DISABLE=1 "$here/bin/halation-first-call"
  echo "From PTX"
  CUDA_CACHE_DISABLE=1 CUDA_FORCE_PTX_JIT=1 "$here/bin/halation-first-call"
  echo "With machine code, and the driver's cache for the pipeline"
  export CUDA_CACHE_DISABLE=0 CUDA_CACHE_PATH=$here/driver-cache
  "$here/bin/halation-first-call" >/dev/null
  "$here/bin/halation-first-call"
}

compare_with_cudnn() {
  PYTHONPATH=$here python3 -m benchmarks.reduce.cudnn_agreement --library "$here/lib/libhalation_bench.so"
}

compare_with_autoschedulers() {
  PYTHONPATH=$here python3 -m benchmarks.pipeline.autoschedulers time --device cuda \
    --library "$here/lib/libhalation_bench.so" --folder "$here/autoscheduled"
}

case ${1:-all} in
  test) run_tests ;;
  python) test_python "${@:2}" ;;
  bench) run_benchmarks "${@:2}" ;;
  memcheck | racecheck) run_sanitizer "$@" ;;
  tune) tune "${2:?name a family}" "${@:3}" ;;
  first-call) time_first_calls ;;
  cudnn) compare_with_cudnn ;;
  autoschedulers) compare_with_autoschedulers ;;
  all) (run_tests) && compare_with_cudnn && run_benchmarks ;;
  *)
    echo "usage: run [test | python | cudnn | first-call | autoschedulers | bench [--only PREFIX] [--json FILE]" >&2
    echo "            | memcheck [FAMILY...] | racecheck [FAMILY...] | tune FAMILY [--only PREFIX]]" >&2
    exit 2
    ;;
esac
