#!/usr/bin/env bash
# cblas.sh LIBRARY: netlib's CBLAS test programs, with LIBRARY in front of the system's BLAS.
set -euo pipefail

library=$(realpath "$1")
programs=/usr/lib/$(uname -m)-linux-gnu/blas
if [[ ! -x $programs/xscblat2 ]]; then
  echo "SKIPPED: Debian's libblas-test is not installed"
  exit 77
fi
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"

# The programs exit with 0 even where a test fails, so this reads what they print.
require() {
  (($(grep -Ec "$2" verdicts) == $1)) && return
  cat verdicts
  echo "$routine: not $1 lines above match '$2'"
  exit 1
}

for letter in s d c z; do
  for level in 2 3; do
    routine=cblas_$letter$( ((level == 2)) && echo gemv || echo gemm)
    # Its other routines are not ours. The larger sizes reach the vector and packed kernels.
    for sizes in '0 1 2 3 5 9' '7 16 17 31 50 63'; do
      sed -E -e "/^cblas_/{/^$routine /!s/ T / F /}" -e "s/^0 1 2 3 5 9 /$sizes /" \
        "$programs/${letter}in$level" >input
      LD_PRELOAD=$library LD_LIBRARY_PATH=$programs LD_DEBUG=bindings \
        "$programs/x${letter}cblat$level" <input >verdicts 2>bindings
      require 1 "$routine +PASSED THE TESTS OF ERROR-EXITS"
      require 1 'COLUMN-MAJOR AND ROW-MAJOR DATA LAYOUTS ARE TESTED'
      require 2 "$routine +PASSED THE .*COMPUTATIONAL TESTS"
      if grep -E 'FAIL|FATAL|SUSPECT|\*\*\*' verdicts; then exit 1; fi
      if ! grep "symbol \`$routine'" bindings | grep -F "to $library " >/dev/null; then
        echo "$routine was not bound to $library"
        exit 1
      fi
    done
    echo "$routine passed in both orders"
  done
done

exported=$(nm --dynamic --defined-only --format=just-symbols "$library" | xargs)
if [[ $exported != "$(echo cblas_{c,d,s,z}gem{m,v})" ]]; then
  echo "$library exports $exported"
  exit 1
fi
