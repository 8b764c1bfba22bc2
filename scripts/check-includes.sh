#!/usr/bin/env bash
# Holds each folder to the arrows of docs/internals/architecture.md.
set -euo pipefail
cd "$(dirname "$0")/.."
status=0

# refuse COMPLAINT LINES
refuse() {
  [[ -n $2 ]] || return 0
  printf '%s:\n%s\n\n' "$1" "$2" >&2
  status=1
}

search() {
  git grep --untracked --line-number --perl-regexp "$@" || (($? == 1))
}

# allow 'PATH...' PREFIX...: the files there include no other header of the project, but the tuning.
allow() {
  local IFS=' ' paths
  read -ra paths <<<"$1"
  shift
  IFS='|'
  refuse "${paths[0]} may include only $*" "$(search "^#\s*include (\"|<(?=halation/))(?!$*|schedules/tuning/)" -- "${paths[@]}")"
}

allow apps apps/ halation/
allow python python/ halation/
allow schedules schedules/ generators/ compiler/ir/ contract/
allow generators generators/ compiler/ir/ contract/
allow 'runtime :!runtime/include' runtime/ halation/'(?!compiler|source)' contract/ kernels/
allow runtime/include halation/'(?!compiler|source)'
allow contract contract/
allow compiler/include halation/

# A stage of the compiler may include those before it.
earlier=(contract/ halation/source.hpp)
for stage in syntax ir; do
  earlier+=("compiler/$stage/")
  allow "compiler/$stage" "${earlier[@]}"
done
allow compiler/check "${earlier[@]}" compiler/check/
allow compiler/planner "${earlier[@]}" compiler/planner/
allow compiler/driver contract/ compiler/ halation/
allow compiler/api halation/ runtime/core/

refuse "The tuning includes nothing" "$(search '^#\s*include' -- schedules/tuning)"
refuse "Only generators and schedules have Halide's compiler" \
  "$(search '^#\s*include [<"]Halide\.h' -- apps compiler contract python runtime)"
refuse "Only schedules/passes may use Halide's internals" \
  "$(search '\bInternal::|namespace (Halide::)?Internal' -- generators schedules ':!schedules/passes')"
exit $status
