# The part of ./dev that compares an edited schedule with a committed one. It expects $root and $build.
#
# Each full build keeps its benchmark library in build/tune/kept, named for the sources that made it. So
# the commit to compare with is usually built already, and otherwise it is built in a clone.

# Prints a name for what decides the kernels' speed in a commit.
speed_key() {
  git -C "$root" ls-tree "$1" benchmarks cmake compiler contract examples generators runtime schedules |
    sha256sum | cut -c1-16
}

# The same for the files as they are now. Outside git it is nothing.
working_key() {
  local edits
  edits=$(git -C "$root" -c user.name=dev -c user.email=dev stash create 2>/dev/null) || return 0
  speed_key "${edits:-HEAD}"
}

build_and_keep() {
  local key kept=$build/tune/kept
  key=$(working_key)
  build_targets halation_bench "$@"
  [[ -n $key && $key == "$(working_key)" ]] || return 0
  mkdir -p "$kept"
  cp "$build/lib/libhalation_bench.so" "$kept/new" && mv "$kept/new" "$kept/$key.so"
  ls -t "$kept" | tail -n +5 | (cd "$kept" && xargs -r rm)
}

# Leaves one family of a commit as build/tune/before/FAMILY.DEVICE.so.
build_before() {
  local family=$1 device=$2 commit=$3 folder=$build/tune/$2 library
  library=$build/tune/kept/$(speed_key "$commit").so
  if [[ -f $library ]]; then
    touch "$library"
  else
    [[ -d $folder/source ]] || git clone --quiet --shared --no-checkout "$root" "$folder/source"
    git -C "$folder/source" checkout --quiet --detach "$commit"
    ln -sfn "$root/.venv" "$folder/source/.venv"
    # The kernels that have one CPU level must have the same one as in the main build.
    cmake -S "$folder/source" -B "$folder/build" --preset default --log-level=ERROR \
      "-DHALATION_ISAS=baseline;${device/cpu/host}" "-DHALATION_KERNEL_CACHE=$build/kernel-cache" >/dev/null
    cmake --build "$folder/build" --target "halation_bench_$family"
    library=$folder/build/benchmarks/libhalation_bench_$family.so
  fi
  mkdir -p "$build/tune/before"
  cp "$library" "$build/tune/before/$family.$device.so"
}

# FAMILY BACKEND
run_family_tests() {
  local status=0
  build_and_keep halation-tests
  HALATION_CACHE=$build/test-cache "$build/bin/halation-tests" "$2" "[$1]" || status=$?
  if ((status == 77)) && [[ $2 == cuda ]]; then
    echo "Nothing was checked or timed. Take ./dev bundle DIR to a GPU, and there: DIR/run tune $1" >&2
  fi
  ((status == 0)) || exit 1
}

# FAMILY DEVICE FLAG...
compare_builds() {
  PYTHONPATH=$root python -m benchmarks.compare "$1" --device "$2" "${@:3}" \
    --before "$build/tune/before/$1.$2.so" --after "$build/benchmarks/libhalation_bench_$1.so"
}

tune() {
  local family=${1:-} device=cpu before=HEAD commit comparing=()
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

  install_build_tools
  install_requirements bench
  echo "Before: $family as of $(git -C "$root" log -1 --format='%h, "%s"' "$commit")"
  build_before "$family" "$device" "$commit"
  echo "After: $family as it is now"
  if [[ $device == cuda ]]; then
    build_targets "halation_bench_$family"
    run_family_tests "$family" cuda
    install_requirements bench-cuda
    compare_builds "$family" cuda "${comparing[@]}"
    return
  fi

  # The times come first, each of a result that matched the reference.
  build_for_host "halation_bench_$family"
  compare_builds "$family" cpu "${comparing[@]}"
  printf '\nThat is the answer. Now the other instruction sets, and the tests of %s, which Ctrl-C skips.\n' "$family"
  local level=baseline
  ! grep -qw avx2 /proc/cpuinfo || level=avx2
  ! grep -qw avx512bw /proc/cpuinfo || level=avx512
  run_family_tests "$family" "$level"
}
