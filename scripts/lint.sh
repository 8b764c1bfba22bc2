#!/usr/bin/env bash
# Checks the format and the includes, then runs ruff, mypy and clang-tidy. ./dev lint puts them on the PATH.
set -euo pipefail
cd "$(dirname "$0")/.."

git ls-files -z '*.c' '*.cpp' '*.cu' '*.h' '*.hpp' | xargs -0 clang-format --dry-run --Werror
scripts/check-includes.sh
ruff check --quiet
ruff format --quiet --check
mypy --no-error-summary
python -B -m benchmarks.report --check
python -B scripts/draw_library.py --check

cmake --preset lint >/dev/null
written=("--extra-arg=-I$PWD/build" "--extra-arg=-isystem$PWD/.venv/include")
for folder in build/*/*.pipeline; do written+=("--extra-arg=-isystem$PWD/$folder"); done
git ls-files -z '*.c' '*.cpp' |
  xargs -0 -n 1 -P "$(nproc)" clang-tidy --quiet -p build-lint "${written[@]}"
echo "Lint found nothing."
