"""portable_wheel.py WHEEL TOOLCHAIN FOLDER: adds the conda libraries that a wheel's programs load,
and their licences, and tags it with the glibc that it needs.

auditwheel would not do: the programs need a newer C++ library than its tags let it leave out.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def binaries(folder: Path) -> list[Path]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path for path in files if path.read_bytes().startswith(b"\x7fELF")]


def add_libraries(binary: Path, toolchain: Path, folder: Path) -> set[Path]:
    """Returns the originals."""
    added = set()
    for name in output_of("patchelf", "--print-needed", binary).split():
        original = toolchain / "lib" / name
        if original.exists() and not (folder / name).exists():
            output_of("strip", "--strip-unneeded", "-o", folder / name, original)
            added |= {original.resolve(), *add_libraries(folder / name, toolchain, folder)}
    return added


def add_licences(libraries: set[Path], toolchain: Path, folder: Path) -> None:
    for record in toolchain.glob("conda-meta/*.json"):
        package = json.loads(record.read_text())
        if libraries.isdisjoint(toolchain / file for file in package["files"]):
            continue
        own = folder / package["name"]
        own.mkdir(parents=True)
        (own / "ORIGIN.txt").write_text(
            "conda-forge's {name} {version}, under {license}\n".format(**package)
        )
        terms = [
            toolchain / file for file in package["files"] if file.startswith("share/licenses/")
        ]
        for file in [*terms, *Path(package["extracted_package_dir"]).glob("info/licenses/**/*")]:
            if file.is_file():
                shutil.copy(file, own)


def main() -> None:
    wheel, toolchain, destination = map(Path, sys.argv[1:])
    with tempfile.TemporaryDirectory() as work:
        output_of(sys.executable, "-m", "wheel", "unpack", "--dest", work, wheel)
        (unpacked,) = Path(work).iterdir()
        package = unpacked / "halation"
        added: set[Path] = set()
        for binary in binaries(package):
            added |= add_libraries(binary, toolchain, package)
        (metadata,) = unpacked.glob("*.dist-info")
        add_licences(added, toolchain, metadata / "licenses")

        glibc = 0
        for binary in binaries(package):
            path = "$ORIGIN" if binary.parent == package else "$ORIGIN:$ORIGIN/.."
            # Halide finds its libraries by the path of the program that loads it.
            if not binary.name.startswith("libHalide"):
                output_of("patchelf", "--force-rpath", "--set-rpath", path, binary)
            versions = re.findall(
                r"Name: GLIBC_2\.(\d+)", output_of("readelf", "--version-info", binary)
            )
            glibc = max([glibc, *map(int, versions)])
        tags = metadata / "WHEEL"
        tags.write_text(tags.read_text().replace("-linux_", f"-manylinux_2_{glibc}_"))
        output_of(sys.executable, "-m", "wheel", "pack", "--dest-dir", destination, unpacked)


if __name__ == "__main__":
    main()
