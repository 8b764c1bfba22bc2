# The part of ./dev that installs what is missing. It expects $root and $build.

install_debian_packages() {
  local as_root=()
  (($# > 0)) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "Install your system's equivalents of these Debian packages: $*" >&2
    exit 1
  fi
  echo "Installing system packages: $*"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# Each argument is PACKAGE:FILE, with a file that the package brings.
install_if_missing() {
  local pair missing=()
  for pair in "$@"; do [[ -e ${pair#*:} ]] || missing+=("${pair%%:*}"); done
  install_debian_packages "${missing[@]}"
}

install_cpu_peers() {
  install_if_missing libvips-tools:/usr/bin/vips imagemagick:/usr/bin/mogrify time:/usr/bin/time \
    libxsmm-dev:/usr/include/libxsmm.h
  install_requirements bench-cpu
}

# The tests that want these skip without them, as on other systems.
install_test_tools() {
  local machine=$HOSTTYPE-linux-gnu
  if command -v apt-get >/dev/null; then
    install_if_missing libblas-dev:/usr/include/$machine/cblas.h \
      libblas-test:/usr/lib/$machine/blas/xscblat2 libdlpack-dev:/usr/include/dlpack \
      libopencv-core-dev:/usr/include/opencv4/opencv2/core.hpp make:/usr/bin/make \
      ocl-icd-opencl-dev:/usr/lib/$machine/libOpenCL.so pkgconf:/usr/bin/pkg-config \
      dpkg-dev:/usr/bin/dpkg-shlibdeps file:/usr/bin/file gdal-bin:/usr/bin/gdal_translate
  fi
  install_requirements test wheel
  [[ ! -d $root/.venv/oldest-cmake ]] || return 0
  echo "Installing requirements/oldest-cmake.txt into .venv"
  "$root/.venv/bin/pip" install --quiet --disable-pip-version-check \
    --target "$root/.venv/oldest-cmake" --requirement "$root/requirements/oldest-cmake.txt"
}

install_slow_test_tools() {
  install_if_missing g++-aarch64-linux-gnu:/usr/bin/aarch64-linux-gnu-g++ \
    qemu-user:/usr/bin/qemu-aarch64 pocl-opencl-icd:/etc/OpenCL/vendors/pocl.icd
}

install_system_packages() {
  local missing=() machine=$HOSTTYPE-linux-gnu
  command -v g++ >/dev/null || missing+=(g++)
  python3 -c 'import ensurepip' 2>/dev/null || missing+=(python3-venv)
  [[ -e $(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))' 2>/dev/null)/Python.h ]] ||
    missing+=(python3-dev)
  [[ -e /usr/include/png.h ]] || missing+=(libpng-dev)
  [[ -e /usr/include/jpeglib.h ]] || missing+=(libjpeg-dev)
  [[ -e /usr/include/tiffio.h || -e /usr/include/$machine/tiffio.h ]] || missing+=(libtiff-dev)
  [[ -e /usr/include/isa-l ]] || missing+=(libisal-dev)
  [[ -e /usr/include/libexif ]] || missing+=(libexif-dev)
  [[ -e /usr/include/pugixml.hpp ]] || missing+=(libpugixml-dev)
  [[ -e /usr/include/nlohmann ]] || missing+=(nlohmann-json3-dev)
  [[ -e /usr/include/CLI ]] || missing+=(libcli11-dev)
  [[ -e /usr/include/catch2 ]] || missing+=(catch2)
  [[ -e /usr/include/gmpxx.h ]] || missing+=(libgmp-dev)
  install_debian_packages "${missing[@]}"
}

# A copy of each list in .venv records that it is installed.
install_requirements() {
  local name
  [[ -x $root/.venv/bin/pip ]] || python3 -m venv "$root/.venv"
  for name in "$@"; do
    cmp -s "$root/requirements/$name.txt" "$root/.venv/$name.txt" && continue
    echo "Installing requirements/$name.txt into .venv"
    if [[ $name == halide ]]; then
      "$root/scripts/install-halide.sh" "$root/.venv"
    else
      "$root/.venv/bin/pip" install --quiet --disable-pip-version-check \
        --requirement "$root/requirements/$name.txt"
    fi
    cp "$root/requirements/$name.txt" "$root/.venv/"
  done
}

# Ubuntu 22.04's own g++ is 11, and it has 12 as a package. A compiler that CXX names is left alone.
select_compiler() {
  local oldest=12 version
  [[ -z ${CXX:-} ]] || return 0
  version=$(g++ -dumpversion)
  ((${version%%.*} < oldest)) || return 0
  command -v g++-$oldest >/dev/null || install_debian_packages g++-$oldest
  echo "Using g++-$oldest, since g++ is $version"
  export CC=gcc-$oldest CXX=g++-$oldest
  # CMake would keep the compiler that it first found.
  if [[ -f $build/CMakeCache.txt ]] && ! grep -q "^CMAKE_CXX_COMPILER:.*g++-" "$build/CMakeCache.txt"; then
    rm -rf "$build/CMakeCache.txt" "$build/CMakeFiles" "$build/build.ninja"
  fi
}

install_build_tools() {
  install_system_packages
  select_compiler
  install_requirements build halide
}
