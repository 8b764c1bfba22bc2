"""GeoTIFF: where the pixels lie, and which of them are absent."""

import json
from pathlib import Path

import numpy as np
import pytest
import tifffile

pytestmark = pytest.mark.usefixtures("gdal")

PLACE = "-a_srs EPSG:32633 -a_ullr 500000 4100000 500200 4099840"


def make_map(sh, heights, flags, name="in.tif"):
    tifffile.imwrite("plain.tif", heights, metadata=None)
    sh(f"gdal_translate -q {PLACE} {flags} plain.tif {name}")


def info(sh, path):
    return json.loads(sh(f"gdalinfo -json {path}"))


def place(sh, path):
    facts = info(sh, path)
    return facts.get("geoTransform"), facts.get("coordinateSystem", {}).get("wkt")


def plateau(dtype, nodata):
    heights = np.full((16, 20), 100, dtype)
    heights[5, 6] = heights[10:, 14:] = nodata
    return heights


@pytest.mark.parametrize(
    ("dtype", "nodata"),
    [
        ("f4", -9999),
        ("f4", np.nan),
        ("f4", np.finfo("f4").min),
        ("i2", -32768),
        ("u1", 0),
        ("u1", 255),
    ],
)
def test_nodata_is_absent_and_written_back(sh, dtype, nodata):
    heights = plateau(dtype, nodata)
    make_map(sh, heights, f"-a_nodata {float(nodata)!r} -a_scale 0.5")
    for flags in ["box:3", "gaussian:2 --steps 3", "median:5", "erode:3", "dilate:3"]:
        sh(f"halation-stencil in.tif --filter {flags} -o out.tif")
        result = tifffile.imread("out.tif")
        assert result.dtype == heights.dtype
        np.testing.assert_allclose(result, heights, rtol=1e-5)
    assert place(sh, "out.tif") == place(sh, "in.tif") != (None, None)
    before, after = (info(sh, name)["bands"][0] for name in ("in.tif", "out.tif"))
    assert (after["noDataValue"], after["scale"]) == (before["noDataValue"], 0.5)

    present = 16 * 20 - 37
    for op, expected in [("mean", 100), ("min", 100), ("max", 100), ("sum", 100 * present)]:
        assert sh(f"halation-reduce in.tif --op {op} --axes all") == f"{expected}\n"
    counts = sh("halation-count --image in.tif --threshold 7 --compare ne --mask mask.tif")
    assert counts == f"attribute,count\n0,{present}\n"
    assert place(sh, "mask.tif") == place(sh, "in.tif")
    assert "noDataValue" not in info(sh, "mask.tif")["bands"][0]


def test_slopes_cannot_skip_nodata(sh):
    make_map(sh, plateau("f4", -9999), "-a_nodata -9999")
    command = "halation-stencil in.tif --filter sobel-x -o out.tif"
    sh.refuses(command, "--nan propagate")
    sh(f"{command} --nan propagate")
    slopes = tifffile.imread("out.tif")
    assert set(slopes.flat) == {0, -9999}
    assert (slopes[4:7, 5] == -9999).all()
    sh(f"{command} --plain-nodata")
    assert tifffile.imread("out.tif")[5, 5] == 2 * (-9999 - 100)
    sh.refuses("halation-stencil in.tif --filter box:3 --type u8 -o out.png", "--normalize")


def test_a_result_is_not_mistaken_for_nodata(sh):
    make_map(sh, np.int16([[-1, -1, 2, 2, 0]]), "-a_nodata 0")
    sh("halation-stencil in.tif --filter box:3 -o out.tif")
    assert (tifffile.imread("out.tif") == 0).tolist() == [[False] * 4 + [True]]


def test_bands_of_nothing_but_nodata_reduce_to_it(sh):
    make_map(sh, np.uint8([[[9, 9, 9], [9, 1, 2]]]), "-a_nodata 9")
    sh("halation-reduce in.tif --op sum -o out.tif")
    assert tifffile.imread("out.tif").tolist() == [[9, 3]]


def test_labels_and_areas_have_nodata_too(sh):
    make_map(sh, np.float32([[1, 2, -9999, 2]]), "-a_nodata -9999")
    np.save("image.npy", np.full((1, 4), 5))
    count = "halation-count --image image.npy"
    assert sh(f"{count} --labels in.tif --threshold 0") == "attribute,count\n1,1\n2,2\n"
    assert sh(f"{count} --area in.tif") == "attribute,count\n0,3\n"


@pytest.mark.parametrize("flags", ["", "-a_nodata 7", "-a_nodata 7 -co COMPRESS=DEFLATE"])
def test_absent_tiles(sh, flags):
    heights = np.full((40, 50), 7 if flags else 0, np.uint16)
    heights[20:24, 33:36] = 300
    tiles = "-co SPARSE_OK=YES -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16"
    make_map(sh, heights, f"{flags} {tiles}")
    with tifffile.TiffFile("in.tif") as file:
        assert 0 in file.pages[0].dataoffsets
    sh("halation-stencil in.tif --weights 1 -o out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), heights)


def test_a_pipeline_keeps_the_place_while_it_is_true(sh):
    heights = plateau("f4", -9999)
    make_map(sh, heights, "-a_nodata -9999")
    Path("p.pipe").write_text(
        "input a[y, x]: f32\noutput o[y, x] = mean(i in -1..1: a[y, x + i]) * 2\n"
    )
    sh("halation-pipe run p.pipe --in a=in.tif --out-dir out")
    assert place(sh, "out/in.o.tif") == place(sh, "in.tif")
    assert set(tifffile.imread("out/in.o.tif").flat) == {200, -9999}
    Path("p.pipe").write_text("input a[y, x]: f32\noutput o[y, x] = a[y, extent(x) - 1 - x]\n")
    sh("halation-pipe run p.pipe --in a=in.tif --out o=out.tif")
    assert place(sh, "out.tif")[0] is None
    Path("p.pipe").write_text("input a[y, x]: i16\noutput o[y, x] = a[y, x]\n")
    sh.refuses("halation-pipe run p.pipe --in a=in.tif --out o=other.tif", "--plain-nodata")

    sh("halation-stencil in.tif --weights 1 --metadata none -o out.tif")
    assert place(sh, "out.tif")[0] is None
