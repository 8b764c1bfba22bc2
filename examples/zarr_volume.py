"""Blurs a Zarr volume that is four times the memory of the workers that filter it.

    pip install "dask[distributed]" zarr
    python zarr_volume.py FOLDER [--planes N] [--with-dask-image]

It makes the volume in FOLDER, which takes 8 MiB a plane, and as much again for the result.
"""

import argparse
import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import dask.array as da
from distributed import Client, LocalCluster, progress

import halation
import halation.ndimage

WORKERS, WORKER_MIB = 2, 1024
SIDE, CHUNKS = 1448, (64, 181, 181)
SIGMA = (1, 2, 2)


def peak_mib() -> int:
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) >> 10


def blur(gaussian_filter: Callable[..., Any], source: Path, target: Path) -> None:
    with (
        LocalCluster(
            n_workers=WORKERS,
            threads_per_worker=1,
            memory_limit=WORKER_MIB << 20,
            dashboard_address=None,
            # Workers would complain as the cluster closes. A task's error is still raised.
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster) as client,
    ):
        start = time.perf_counter()
        volume = da.from_zarr(source)
        # Each worker has a core of its own.
        with halation.threads(1):
            soft = gaussian_filter(volume, SIGMA)
        stored = client.compute(
            soft.to_zarr(target, compute=False, overwrite=True, compressors=None)
        )
        progress(stored)
        client.gather(stored)
        peak = max(client.run(peak_mib).values())
        seconds = time.perf_counter() - start
        print(f"\n{gaussian_filter.__module__.split('.')[0]} took {seconds:.1f} s")
        print(f"The volume has {volume.nbytes >> 20} MiB, and a worker held at most {peak} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new one")
    parser.add_argument("--planes", type=int, default=1024)
    parser.add_argument("--with-dask-image", action="store_true", help="time its filter too")
    options = parser.parse_args()
    options.folder.mkdir(parents=True)
    source = options.folder / "volume.zarr"
    noise = da.random.default_rng(1).random((options.planes, SIDE, SIDE), "float32", chunks=CHUNKS)
    noise.to_zarr(source, compressors=None)

    blur(halation.ndimage.gaussian_filter, source, options.folder / "soft.zarr")
    if options.with_dask_image:
        from dask_image.ndfilters import gaussian_filter

        blur(gaussian_filter, source, options.folder / "soft.zarr")


if __name__ == "__main__":
    main()
