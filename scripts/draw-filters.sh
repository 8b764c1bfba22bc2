#!/usr/bin/env bash
# Draws the pictures of docs/reference/stencil.md. Run it after ./dev build.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PWD/build/bin:$PATH

mkdir -p docs/images/filters
draw-sample docs/images/filters/input.png small
for filter in box:5 binomial:5 gaussian:2 sobel-x sobel-y sobel laplace sharpen laplace4 median:3 \
  erode:5 dilate:5 open:5 close:5 tophat:5 black-tophat:5; do
  halation-stencil docs/images/filters/input.png --filter "$filter" --type u8 -o "docs/images/filters/${filter%:*}.png"
done
halation-stencil docs/images/filters/input.png --filter percentile:20 --footprint disk:3 -o docs/images/filters/percentile.png
