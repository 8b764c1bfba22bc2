# The part of ./dev that compares an edited schedule with a committed one. It expects $root and $build.

# Builds one family of a commit into build/tune/DEVICE, where it stays for the next time.
build_before() {
  local family=$1 device=$2 commit=$3 folder=$build/tune/$2
  [[ -d $folder/source ]] || git clone --quiet --shared --no-checkout "$root" "$folder/source"
  git -C "$folder/source" checkout --quiet --detach "$commit"
  ln -sfn "$root/.venv" "$folder/source/.venv"
  # The kernels that have one CPU level must have the same one as in the main build.
  cmake -S "$folder/source" -B "$folder/build" --preset default --log-level=ERROR \
    "-DHALATION_ISAS=baseline;${device/cpu/host}" >/dev/null
  cmake --build "$folder/build" --target "halation_bench_$family"
  mkdir -p "$build/tune/before"
  cp "$folder/build/benchmarks/libhalation_bench_$family.so" "$build/tune/before/$family.$device.so"
}

tune() {
  local family=${1:-} device=cpu before=HEAD commit status=0 comparing=()
  [[ $family =~ ^(stencil|reduce|addmv|gemm|count|pipeline)$ ]] || wrong_usage
  shift
  for ((; $# > 0; )); do
    (($# > 1)) || wrong_usage
    case $1:$2 in
      --device:cpu | --device:cuda) device=$2 ;;
      --before:*) before=$2 ;;
      --only:*) comparing+=("$1" "$2") ;;
      *) wrong_usage ;;
    esac
    shift 2
  done
  if ! commit=$(git -C "$root" rev-parse --quiet --verify --end-of-options "$before^{commit}"); then
    echo "Tuning compares your edit with a commit, and git knows no '$before' here." >&2
    exit 2
  fi

  configure
  echo "Before: $family as of $(git -C "$root" log -1 --format='%h, "%s"' "$commit")"
  build_before "$family" "$device" "$commit"
  echo "After: $family as it is now"
  build_targets "halation_bench_$family" halation-tests

  echo "Checking its results"
  local level=baseline
  ! grep -qw avx2 /proc/cpuinfo || level=avx2
  ! grep -qw avx512bw /proc/cpuinfo || level=avx512
  HALATION_CACHE=$build/test-cache "$build/bin/halation-tests" "${device/cpu/$level}" "[$family]" || status=$?
  if ((status == 77)) && [[ $device == cuda ]]; then
    echo "Nothing was checked or timed. Take ./dev bundle DIR to a GPU, and there: DIR/run tune $family" >&2
  fi
  ((status == 0)) || exit 1

  install_requirements bench
  [[ $device == cpu ]] || install_requirements bench-cuda
  PYTHONPATH=$root python -m benchmarks.compare "$family" --device "$device" "${comparing[@]}" \
    --before "$build/tune/before/$family.$device.so" --after "$build/benchmarks/libhalation_bench_$family.so"
}
