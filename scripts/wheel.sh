#!/usr/bin/env bash
# wheel.sh BUILD_DIR: writes a wheel there, for the Python on the PATH, from that build's kernels.
#
# A program needs a glibc as new as the one that it was compiled against. So with micromamba, the
# C++ is compiled again by conda-forge's toolchain for glibc 2.28, and the wheel takes that
# toolchain's libraries along. Without it, the wheel is for systems like this one.
set -euo pipefail

root=$(realpath "$(dirname "$0")/..")
build=$(realpath "$1")
work=$build/wheel
tools=$work/tools
settings=(-Ccmake.define.HALATION_KERNELS_FROM="$build" -Ccmake.define.HALATION_BUILD_APPS=ON)

mkdir -p "$work"
if command -v micromamba >/dev/null; then
  if ! cmp -s "$root/requirements/wheel-toolchain.txt" "$tools/installed.txt"; then
    echo "Installing requirements/wheel-toolchain.txt into $tools"
    micromamba create --quiet --yes --prefix "$tools" --override-channels --channel conda-forge \
      --file "$root/requirements/wheel-toolchain.txt" >/dev/null
    cp "$root/requirements/wheel-toolchain.txt" "$tools/installed.txt"
  fi
  export CC=$tools/bin/x86_64-conda-linux-gnu-gcc CXX=$tools/bin/x86_64-conda-linux-gnu-g++
  settings+=(-Ccmake.define.CMAKE_PREFIX_PATH="$tools"
    -Ccmake.define.CMAKE_MODULE_LINKER_FLAGS="-static-libstdc++ -static-libgcc")
fi

rm -f "$work"/*.whl "$build"/halation-*.whl
python -m pip wheel --quiet --disable-pip-version-check --no-deps --no-build-isolation --wheel-dir "$work" \
  -Cbuild-dir="$work/{wheel_tag}${CXX:+-${CXX##*/}}" "${settings[@]}" "$root"
if command -v micromamba >/dev/null; then
  python "$root/scripts/portable_wheel.py" "$work"/*.whl "$tools" "$build"
else
  echo "With micromamba on the PATH, the wheel would run on other systems too."
  mv "$work"/*.whl "$build"
fi
ls -sh "$build"/halation-*.whl
