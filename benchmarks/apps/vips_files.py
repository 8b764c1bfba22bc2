"""vips_files.py MASK SAVING NAME...: blurs in/NAME into out/NAME, as a script of pyvips would."""

import sys

import pyvips


def main() -> None:
    mask, saving, *names = sys.argv[1:]
    weights = pyvips.Image.matrixload(mask)
    pyvips.cache_set_max(0)
    for name in names:
        image = pyvips.Image.new_from_file(f"in/{name}", access="sequential")
        image.convsep(weights, precision="integer").write_to_file(f"out/{name}{saving}")


if __name__ == "__main__":
    main()
