#!/usr/bin/env bash
# Runs a bundle on a GPU machine. ./dev bundle installs this as DIR/run.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
[[ -d $here/bin ]] || tar --extract --gzip --file "$here/programs.tar.gz" --directory "$here"

run_tests() {
  export HALATION_CACHE=$here/cache
  export LD_LIBRARY_PATH=$here/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  local status=0 backend
  "$here/bin/halation-tests" cuda '~[pipe]' || status=1
  "$here/bin/halation-tests" cuda '[gpu]' || status=1
  for backend in baseline avx2 avx512; do
    # 77 is a skip, which the program reports.
    # Pipelines are compiled beforehand for CUDA alone.
    "$here/bin/halation-tests" "$backend" '~[pipeline]~[pipe]' || (($? == 77)) || status=1
  done
  return $status
}

run_benchmarks() {
  PYTHONPATH=$here python3 -m benchmarks --library "$here/lib/libhalation_bench.so" \
    --device cuda "$@"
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
  cudnn) compare_with_cudnn ;;
  autoschedulers) compare_with_autoschedulers ;;
  all) (run_tests) && compare_with_cudnn && run_benchmarks ;;
  *)
    echo "usage: run [test | cudnn | autoschedulers | bench [--device cpu|cuda] [--only PREFIX] [--json FILE]]" >&2
    exit 2
    ;;
esac
