#!/usr/bin/env bash
# install-halide.sh VENV: unpacks Halide's wheel in VENV/wheel. See requirements/halide.txt.
set -euo pipefail

"$1/bin/pip" install --quiet --disable-pip-version-check --upgrade --no-deps --no-compile \
  --only-binary=:all: --python-version 3.12 --target "$1/wheel" \
  --requirement "$(dirname "$0")/../requirements/halide.txt"
