# The part of ./dev that installs what is missing. It expects $root.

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

install_file_peers() {
  local missing=()
  command -v vips >/dev/null || missing+=(libvips-tools)
  command -v magick >/dev/null || command -v convert >/dev/null || missing+=(imagemagick)
  [[ -x /usr/bin/time ]] || missing+=(time)
  install_debian_packages "${missing[@]}"
}

install_system_packages() {
  local missing=() machine=$HOSTTYPE-linux-gnu
  command -v g++ >/dev/null || missing+=(g++)
  python3 -c 'import ensurepip' 2>/dev/null || missing+=(python3-venv)
  [[ -e /usr/include/png.h ]] || missing+=(libpng-dev)
  [[ -e /usr/include/jpeglib.h ]] || missing+=(libjpeg-dev)
  [[ -e /usr/include/tiffio.h || -e /usr/include/$machine/tiffio.h ]] || missing+=(libtiff-dev)
  [[ -e /usr/include/isa-l ]] || missing+=(libisal-dev)
  [[ -e /usr/include/CLI ]] || missing+=(libcli11-dev)
  [[ -e /usr/include/catch2 ]] || missing+=(catch2)
  # Only tests want these, and they skip on other systems.
  if command -v apt-get >/dev/null; then
    [[ -e /usr/include/$machine/cblas.h ]] || missing+=(libblas-dev)
    [[ -e /usr/lib/$machine/blas/xscblat2 ]] || missing+=(libblas-test)
  fi
  install_debian_packages "${missing[@]}"
}

# A copy of each list in .venv records that it is installed.
install_requirements() {
  local name
  [[ -x $root/.venv/bin/pip ]] || python3 -m venv "$root/.venv"
  for name in "$@"; do
    cmp -s "$root/requirements/$name.txt" "$root/.venv/$name.txt" && continue
    echo "Installing requirements/$name.txt into .venv"
    "$root/.venv/bin/pip" install --quiet --disable-pip-version-check \
      --requirement "$root/requirements/$name.txt"
    cp "$root/requirements/$name.txt" "$root/.venv/"
  done
}

install_build_tools() {
  install_system_packages
  install_requirements build
}
