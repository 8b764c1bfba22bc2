"""Stacks keep their frames and axes, and nothing mixes along C or T."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageSequence

COPY = "halation-stencil --weights 1"


def noise(shape, dtype=np.uint16):
    return np.random.default_rng(1).integers(0, 200, shape).astype(dtype)


def eroded(array, axes):
    for axis in axes:
        places = np.arange(array.shape[axis])
        near = [array.take(places + step, axis, mode="clip") for step in (-1, 0, 1)]
        array = np.minimum.reduce(near)
    return array


def series_of(path):
    with tifffile.TiffFile(path) as file:
        return file.series[0].axes, file.series[0].asarray()


STACKS = [
    ("imagej", "ZCYX", (6, 2, 16, 20)),
    ("imagej", "TZCYX", (2, 3, 4, 9, 7)),
    ("imagej", "TYX", (3, 9, 7)),
    ("imagej", "ZYXS", (4, 9, 7, 3)),
    ("ome", "CZYX", (2, 5, 9, 7)),
    ("ome", "ZTCYX", (3, 2, 2, 9, 7)),
    ("ome", "TYXS", (2, 9, 7, 3)),
    ("shaped", "ZCYX", (6, 2, 9, 7)),
    ("shaped", "YXC", (9, 7, 5)),
    ("shaped", "XYZ", (6, 9, 7)),
    ("shaped", "ZSYX", (5, 3, 9, 7)),
]


@pytest.mark.parametrize(("kind", "axes", "shape"), STACKS)
def test_a_stack_is_filtered_along_its_own_axes(sh, kind, axes, shape):
    stack = noise(shape, np.uint8 if "S" in axes else np.uint16)
    colour = "rgb" if "S" in axes else "minisblack"
    tifffile.imwrite("in.tif", stack, metadata={"axes": axes}, photometric=colour, **{kind: True})
    for flag, letters in [("", "YX"), ("--volume", "ZYX")]:
        command = f"halation-stencil in.tif --filter erode:3 {flag} -o out.tif"
        if not set(letters) <= set(axes):
            sh.refuses(command, f"its axes are {axes}")
            continue
        sh(command)
        written, result = series_of("out.tif")
        assert written == axes
        np.testing.assert_array_equal(result, eroded(stack, map(axes.index, letters)))
        with tifffile.TiffFile("out.tif") as file:
            assert getattr(file, f"is_{kind}")


def test_imagej_keeps_its_calibration_and_tables(sh):
    stack = np.zeros((6, 2, 16, 20), np.uint16)
    stack[:, 0] = 1000
    tables = [noise((3, 256), np.uint8), noise((3, 256), np.uint8)[::-1]]
    facts = {"axes": "ZCYX", "spacing": 2.5, "unit": "um", "mode": "composite", "LUTs": tables}
    tifffile.imwrite("in.tif", stack, imagej=True, resolution=(4, 5), metadata=facts)
    sh("halation-stencil in.tif --filter gaussian:1 --volume -o out.tif")
    with tifffile.TiffFile("out.tif") as file:
        np.testing.assert_array_equal(file.asarray(), stack)
        kept = file.imagej_metadata
        assert (kept["spacing"], kept["unit"], kept["mode"]) == (2.5, "um", "composite")
        np.testing.assert_array_equal(kept["LUTs"], tables)
        assert file.pages[0].resolution == (4, 5)
        # ImageJ itself takes each frame to follow the last.
        assert set(np.diff([page.dataoffsets[0] for page in file.pages])) == {16 * 20 * 2}

    sh("halation-reduce in.tif --op max --axes z -o top.tif")
    assert series_of("top.tif")[0] == "CYX"
    sh("halation-reduce in.tif --op mean -o grey.tif")
    axes, grey = series_of("grey.tif")
    assert (axes, set(grey.flat)) == ("ZYX", {500})
    sh(f"{COPY} in.tif --channels 1 -o one.tif")
    assert series_of("one.tif")[1].shape == (6, 16, 20)
    sh(f"{COPY} in.tif -o out.ome.tif")
    with tifffile.TiffFile("out.ome.tif") as file:
        pixels = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"]
        assert (pixels["PhysicalSizeX"], pixels["PhysicalSizeZ"]) == (0.25, 2.5)
        np.testing.assert_array_equal(file.asarray(), stack)


def test_names_in_ome_stay_text(sh):
    names = ['a"/><b>&', "µ\n'"]
    facts = {"axes": "CYX", "PhysicalSizeX": 0.1, "Channel": {"Name": names}}
    tifffile.imwrite("in.tif", noise((2, 9, 7)), ome=True, metadata=facts)
    sh("halation-stencil in.tif --filter median:3 -o out.tif")
    before, after = (
        tifffile.xml2dict(tifffile.tiffcomment(name))["OME"]["Image"]["Pixels"]
        for name in ("in.tif", "out.tif")
    )
    assert [own["Name"] for own in after["Channel"]] == [own["Name"] for own in before["Channel"]]
    assert after["PhysicalSizeX"] == 0.1


def test_an_ome_file_of_two_images_needs_a_choice(sh):
    images = noise((2, 3, 9, 7))
    with tifffile.TiffWriter("in.tif", ome=True) as file:
        for image in images:
            file.write(image, photometric="minisblack", metadata={"axes": "ZYX"})
    sh.refuses(f"{COPY} in.tif -o out.npy", "--series")
    sh(f"{COPY} in.tif --series 1 -o out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), images[1])


@pytest.mark.parametrize("kind", ["imagej", "shaped"])
@pytest.mark.parametrize("order", "<>")
def test_frames_after_a_single_directory(sh, kind, order):
    stack = noise((5, 16, 20))
    tifffile.imwrite("in.tif", stack, truncate=True, byteorder=order, **{kind: True})
    sh(f"{COPY} in.tif -o out.npy && {COPY} in.tif --page 3 -o page.npy")
    np.testing.assert_array_equal(np.load("out.npy"), stack)
    np.testing.assert_array_equal(np.load("page.npy"), stack[3])
    Path("in.tif").write_bytes(Path("in.tif").read_bytes()[:-700])
    sh.refuses(f"{COPY} in.tif -o cut.npy", "cut short")


def test_a_tiff_that_is_cut_anywhere_is_refused(sh):
    stack = noise((3, 4, 5), np.uint8)
    with tifffile.TiffWriter("whole.tif") as file:
        for page in stack:
            file.write(page, metadata=None)
    whole = Path("whole.tif").read_bytes()
    for size in range(8, len(whole), 3):
        Path("in.tif").write_bytes(whole[:size])
        sh.refuses(f"{COPY} in.tif -o out.npy")


def test_a_billion_frames_are_refused_under_a_cap_on_memory(sh):
    schema = 'xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"'
    pixels = 'DimensionOrder="XYZCT" Type="uint8" SizeX="5" SizeY="4" SizeC="1" SizeT="1"'
    for description in [
        "ImageJ=1.54\nimages=1000000000\nslices=1000000000\n",
        '{"shape": [1000000000, 4, 5]}',
        f'<OME {schema}><Image><Pixels {pixels} SizeZ="1000000000"/></Image></OME>',
    ]:
        tifffile.imwrite("in.tif", noise((4, 5), np.uint8), description=description, metadata=None)
        sh.refuses(f"ulimit -v 500000; {COPY} in.tif --threads 1 -o out.npy", "cut short")


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
def test_an_animated_png_is_a_stack(sh, mode):
    first = noise((9, 7, len(mode)), np.uint8).squeeze()
    frames = np.stack([first] * 3)
    frames[1, 2:4, 3:5] = 255
    frames[2, 5:, :2] = 7
    images = [Image.fromarray(frame) for frame in frames]
    images[0].save("in.png", save_all=True, append_images=images[1:], duration=[10, 20, 30], loop=4)
    sh(f"{COPY} in.png -o out.npy && {COPY} in.png -o out.png")
    np.testing.assert_array_equal(np.load("out.npy"), frames)
    with Image.open("out.png") as file:
        shown = [(np.array(own), own.info["duration"]) for own in ImageSequence.Iterator(file)]
        assert file.info["loop"] == 4
    np.testing.assert_array_equal([frame for frame, _ in shown], frames)
    assert [delay for _, delay in shown] == [10, 20, 30]
    sh.refuses(f"{COPY} in.png -o out.jpg", "--page")


def test_ambiguous_axes_need_a_layout(sh):
    array = noise((6, 40, 50))
    np.save("in.npy", array)
    command = "halation-stencil in.npy --filter erode:3 -o out.tif"
    sh.refuses(command, "--layout hwc", "--layout chw")
    for flag, axes in [("--layout chw", (1, 2)), ("--layout hwc", (0, 1)), ("--volume", (0, 1, 2))]:
        sh(f"{command} {flag}")
        np.testing.assert_array_equal(tifffile.imread("out.tif"), eroded(array, axes))
        with tifffile.TiffFile("out.tif") as file:
            assert len(file.pages) == (1 if "hwc" in flag else 6)


def test_channels_that_came_from_no_alpha_never_become_it(sh):
    np.save("in.npy", np.float32([[[3, 4]]]))
    sh(f"{COPY} in.npy -o out.tif")
    assert sh("halation-reduce out.tif --op norm2") == "5\n"

    bands = noise((9, 7, 4), np.uint8)
    tifffile.imwrite("in.tif", bands, photometric="rgb", extrasamples=["unspecified"])
    sh("halation-stencil in.tif --filter erode:3 -o out.tif")
    with tifffile.TiffFile("out.tif") as file:
        assert file.pages[0].extrasamples == (0,)
        np.testing.assert_array_equal(file.asarray(), eroded(bands, (0, 1)))
    sh.refuses(f"{COPY} in.tif -o out.png", "--channels 0,1,2")


def test_a_pipeline_takes_only_the_axes_that_it_declares(sh):
    for name, axes in [("pixels", "y, x, c"), ("pages", "z, y, x")]:
        Path(f"{name}.pipe").write_text(f"input a[{axes}]: u8\noutput o[{axes}] = a[{axes}]\n")
    stack, photo = noise((5, 9, 3), np.uint8), noise((9, 7, 3), np.uint8)
    tifffile.imwrite(
        "stack.tif", stack, imagej=True, photometric="minisblack", metadata={"axes": "ZYX"}
    )
    tifffile.imwrite("planes.tif", np.moveaxis(photo, 2, 0), photometric="rgb")
    Image.fromarray(photo).save("photo.png")
    sh.refuses("halation-pipe run pixels.pipe --in a=stack.tif --out o=o.tif", "--page")
    sh.refuses("halation-pipe run pages.pipe --in a=photo.png --out o=o.tif", "[y, x, c]")
    sh("halation-pipe run pages.pipe --in a=stack.tif --out o=o.tif")
    assert series_of("o.tif")[0] == "ZYX"
    np.save("stack.npy", stack)
    sh("halation-pipe run pages.pipe --in a=stack.npy --out o=o.tif")
    assert series_of("o.tif")[0] == "IYX"
    sh("halation-pipe run pixels.pipe --in a=planes.tif --out o=o.png")
    np.testing.assert_array_equal(Image.open("o.png"), photo)
    sh("halation-pipe run pixels.pipe --in a=photo.png --channels 2 --type u16 --out o=o.png")
    np.testing.assert_array_equal(Image.open("o.png"), photo[..., 2])
    assert Image.open("o.png").mode == "I;16"
