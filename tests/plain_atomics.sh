#!/usr/bin/env bash
# plain_atomics.sh LIBRARY: a pipeline's histogram counts with single instructions on CUDA. Where
# Halide cannot see that a bin is read and written at one index, it loops on a compare-and-swap
# instead, which gives the same counts a hundred times more slowly.
set -euo pipefail

# A pipeline's object holds its PTX as text.
grep -ac 'atom\.shared\.add' "$1"
if grep -a -m1 'atom\.[a-z]*\.cas' "$1"; then exit 1; fi
