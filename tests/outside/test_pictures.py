"""Photographs and scans keep what gives their pixels meaning."""

import os

import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image, ImageCms, ImageOps, JpegImagePlugin, PngImagePlugin

COPY = "halation-stencil --weights 1"
FORMATS = ["png", "jpg", "tif"]


def photo(mode="RGB"):
    samples = np.random.default_rng(1).integers(0, 256, (16, 24, len(mode)), np.uint8)
    return Image.fromarray(samples.squeeze())


@pytest.mark.parametrize("source", FORMATS)
@pytest.mark.parametrize("target", FORMATS)
def test_resolution_and_colour_are_kept(sh, source, target):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    photo().save(f"in.{source}", dpi=(300, 150), icc_profile=profile)

    def facts(command):
        sh(f"{command} in.{source} -o out.{target}")
        with Image.open(f"out.{target}") as file:
            return [round(own) for own in file.info.get("dpi", ())], file.info.get("icc_profile")

    assert facts("halation-stencil --filter box:3") == ([300, 150], profile)
    assert facts("halation-reduce --op mean") == ([300, 150], None)
    assert facts(f"{COPY} --channels 2,1,0") == ([300, 150], None)
    assert facts(f"{COPY} --metadata none") in [([], None), ([1, 1], None)]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_png_is_turned_upright(sh, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    photo().save("in.png", exif=exif, dpi=(300, 150))
    sh(f"{COPY} in.png --metadata all -o out.png")
    with Image.open("in.png") as before, Image.open("out.png") as after:
        np.testing.assert_array_equal(
            ImageOps.exif_transpose(after), ImageOps.exif_transpose(before)
        )
        assert after.getexif().get(ExifTags.Base.Orientation, 1) == 1
        assert round(after.info["dpi"][0]) == (150 if orientation > 4 else 300)


@pytest.mark.parametrize("source", ["png", "jpg"])
@pytest.mark.parametrize("target", FORMATS)
def test_notes_are_copied_only_on_request(sh, source, target):
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = '<a>"b"'
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitudeRef] = "N"
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.ISOSpeedRatings] = 400
    xmp = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><note>kept</note></x:xmpmeta>'
    text = PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", xmp.decode())
    photo().save(f"in.{source}", exif=exif, xmp=xmp, pnginfo=text)
    sh(f"{COPY} in.{source} -o plain.{target} && {COPY} in.{source} --metadata all -o all.{target}")
    with Image.open(f"plain.{target}") as file:
        assert not {ExifTags.Base.Artist, ExifTags.IFD.GPSInfo} & set(file.getexif())
        assert "xmp" not in file.info
    with Image.open(f"all.{target}") as file:
        kept = file.getexif()
        assert kept[ExifTags.Base.Artist] == '<a>"b"'
        assert kept.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitudeRef] == "N"
        assert kept.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.ISOSpeedRatings] == 400
        assert b"<note>kept</note>" in file.info["xmp"]


def test_a_thumbnail_is_never_copied(sh):
    photo("L").save("small.jpg")
    with open("small.jpg", "rb") as file:
        small = file.read()
    empty = b"II*\0" + np.uint32(8).tobytes() + np.uint16(0).tobytes() + np.uint32(14).tobytes()
    fields = np.uint32([[513 | 4 << 16, 1, 44], [514 | 4 << 16, 1, len(small)]]).tobytes()
    photo().save("in.jpg", exif=b"Exif\0\0" + empty + b"\2\0" + fields + bytes(4) + small)
    for target in FORMATS:
        sh(f"{COPY} in.jpg --metadata all -o out.{target}")
        with open(f"out.{target}", "rb") as file:
            assert small[-200:] not in file.read()


@pytest.mark.parametrize(("quality", "subsampling"), [(95, 0), (95, 2), (40, 1)])
def test_a_jpeg_keeps_its_quality(sh, quality, subsampling):
    def encoding(path):
        with Image.open(path) as file:
            return file.quantization, JpegImagePlugin.get_sampling(file)

    photo().save("in.jpg", quality=quality, subsampling=subsampling)
    sh("halation-stencil in.jpg --filter box:3 -o out.jpg")
    assert encoding("out.jpg") == encoding("in.jpg")
    photo().save("in.png")
    photo().save("usual.jpg", quality=90, subsampling=0)
    sh(f"{COPY} in.png -o out.jpg && {COPY} in.jpg --quality 90 -o asked.jpg")
    assert encoding("out.jpg") == encoding("asked.jpg") == encoding("usual.jpg")


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        (b"\xff\xc0", b"\xff\xc3", "lossless"),
        (b"\xff\xc0", b"\xff\xf7", "JPEG-LS"),
        (b"\xff\xc0", b"\xff\xc5", "hierarchical"),
        (b"\xff\xc0\0\x11\x08", b"\xff\xc1\0\x11\x0c", "12"),
    ],
)
def test_a_jpeg_of_another_kind_is_called_by_it(sh, old, new, kind):
    photo().save("in.jpg")
    with open("in.jpg", "r+b") as file:
        changed = file.read().replace(old, new, 1)
        file.seek(0)
        file.write(changed)
    sh.refuses(f"{COPY} in.jpg -o out.npy", kind)


def test_a_compressed_tiff_stays_so(sh):
    page = np.ones((1600, 1200), bool)
    page[200:900:40, 100:1100] = False
    Image.fromarray(page).save("in.tif", compression="group4", dpi=(300, 300))
    sh("halation-stencil in.tif --filter erode:3 -o out.tif")
    assert os.path.getsize("out.tif") < 2 * os.path.getsize("in.tif")
    with Image.open("out.tif") as file:
        assert (np.array(file.convert("L")) == 0).sum() == 18 * 3 * 1002
    for name in ["out.tif", "out.npy"]:
        sh(f"halation-stencil in.tif --filter box:3 -o {name}")
    assert os.path.getsize("out.tif") < 20_000
    np.testing.assert_array_equal(Image.open("out.tif"), np.load("out.npy"))


@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_white_is_zero_stays_so(sh, dtype):
    samples = np.array(photo("L"), dtype)
    tifffile.imwrite("in.tif", samples, photometric="miniswhite")
    sh(f"{COPY} in.tif -o out.tif && {COPY} in.tif -o out.png")
    with tifffile.TiffFile("out.tif") as file:
        assert file.pages[0].photometric == tifffile.PHOTOMETRIC.MINISWHITE
        np.testing.assert_array_equal(file.asarray(), samples)
    np.testing.assert_array_equal(Image.open("out.png"), ~samples)


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_a_palette_gives_its_indices_where_they_are_the_data(sh, suffix):
    classes = Image.fromarray(np.uint8([[0, 1, 1, 2, 2, 2]]))
    classes.putpalette([9, 9, 9, 255, 0, 0, 0, 0, 255])
    classes.save(f"in.{suffix}")
    np.save("image.npy", np.full((1, 6), 1.5))
    count = "halation-count --image image.npy"
    assert sh(f"{count} --labels in.{suffix} --threshold 0") == "attribute,count\n0,1\n1,2\n2,3\n"
    assert sh(f"{count} --area in.{suffix}") == "attribute,count\n0,3\n"
    assert sh(f"halation-reduce in.{suffix} --op max") == "9,255,255,255,255,255\n"
    sh(f"halation-stencil in.{suffix} --palette-indices --filter dilate:3 -o out.{suffix}")
    with Image.open(f"out.{suffix}") as file:
        assert np.array(file).tolist() == [[1, 1, 2, 2, 2, 2]]
        assert file.getpalette()[:9] == classes.getpalette()

    classes.putpalette(np.arange(256).repeat(3).tolist())
    classes.save(f"in.{suffix}")
    assert sh(f"{COPY} in.{suffix}") == "0,1,1,2,2,2\n"


def test_a_table_of_imagej_only_shows_the_values(sh):
    green = np.zeros((3, 256), np.uint16)
    green[1] = np.arange(256) * 256
    tifffile.imwrite("in.tif", np.full((4, 5), 90, np.uint8), imagej=True, colormap=green)
    assert sh("halation-reduce in.tif --op mean --axes all") == "90\n"


def test_a_type_keeps_opaque_alpha_opaque(sh):
    pixels = np.full((4, 5, 4), 255, np.uint8)
    Image.fromarray(pixels).save("opaque.png")
    pixels[0, 0, 3] = 51
    Image.fromarray(pixels).save("veiled.png")
    for name in ["opaque", "veiled"]:
        for flags in ["--weights 1", "--filter box:3", "--filter median:3", "--filter sobel"]:
            for kind, opaque in [("u16", 65535), ("f32", 1)]:
                sh(f"halation-stencil {name}.png {flags} --type {kind} -o out.tif")
                assert tifffile.imread("out.tif")[3, 4, 3] == opaque
    sh(f"{COPY} veiled.png --type u16 -o wide.png && {COPY} wide.png --type u8 -o back.png")
    np.testing.assert_array_equal(Image.open("back.png"), pixels)


def test_bool_is_black_and_white(sh):
    np.save("in.npy", np.array([[False, True, True]]))
    sh(f"{COPY} in.npy -o out.png && halation-stencil in.npy --filter box:3 -o soft.png")
    assert np.array(Image.open("out.png")).tolist() == [[0, 255, 255]]
    assert np.array(Image.open("soft.png")).tolist() == [[85, 170, 255]]
    assert sh(f"{COPY} in.npy") == "0,1,1\n"
