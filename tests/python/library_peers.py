"""What each of the library's pipelines should give, by OpenCV, SciPy, scikit-image or its paper.

A peer takes an image, and yields a Case for each call to try on it.
"""

from functools import partial
from itertools import pairwise, product
from typing import Any, NamedTuple

import cv2
import numpy as np
from scipy import ndimage, special
from skimage import data, filters, restoration


class Case(NamedTuple):
    inputs: list
    params: dict
    expected: Any  # a tuple where there are several outputs
    tolerance: float


# The channels of each type's image.
ANY = {"uint8": 3, "uint16": 0, "float32": 4}
GREY = dict.fromkeys(ANY, 0)
LEVELS = {"uint8": 0, "uint16": 0}
KINDS = {
    name: kinds
    for kinds, names in (
        (ANY, "resize_linear resize_cubic resize_lanczos resize_area warp_affine remap"),
        (ANY, "pyr_down pyr_up blend gaussian unsharp bilateral guided nl_means"),
        (ANY, "local_laplacian label richardson_lucy heat"),
        (GREY, "demosaic sauvola corners spots stereo optical_flow wave softmax layer_norm"),
        (LEVELS, "equalize clahe otsu"),
        (ANY | {"uint16": 3}, "grey"),
        ({"uint8": 3}, "nv12_to_rgb to_tensor"),
        ({"uint8": 0}, "canny"),
        ({"float32": 0}, "gray_scott"),
    )
    for name in names.split()
}
EVERY = [(name, dtype) for name, kinds in KINDS.items() for dtype in kinds]
SIZES = [(201, 299), (256, 256), (37, 70), (9, 1), (2, 3), (1, 1)]
WHITE = {"uint8": 255, "uint16": 65535, "float32": 1}


def white(image):
    return WHITE[image.dtype.name]


def real(image):
    return image.astype(float)


def planes(function, *images):
    """Of each channel alone."""
    if images[0].ndim == 2:
        return function(*images)
    return np.dstack([function(*(a[..., c] for a in images)) for c in range(images[0].shape[2])])


def spread(plane, image):
    return plane.reshape(plane.shape + (1,) * (image.ndim - 2))


def near(image, inputs, params, expected, share=1e-5):
    """Rounded rightly, but for so much of white."""
    if image.dtype.kind == "f":
        return Case(inputs, params, expected, share)
    return Case(inputs, params, np.clip(expected, 0, white(image)), 0.5 + share * white(image))


def resize(method, image):
    rows, columns = image.shape[:2]
    for size in (
        (2 * rows // 3 + 1, 2 * columns // 3 + 1),
        (rows // 7 + 1, columns // 5 + 1),
        (2 * rows + 1, 3 * columns),
    ):
        expected = cv2.resize(real(image), size[::-1], interpolation=method)
        # OpenCV keeps a place in f32.
        params = {"height": size[0], "width": size[1]}
        yield near(image, [image], params, expected, 3e-5)


def sampled(image, rows, columns):
    places = np.nan_to_num(real(np.array([rows, columns])), nan=-5).clip(-5, 1e6)
    return planes(
        lambda a: ndimage.map_coordinates(real(a), places, order=1, mode="grid-constant"), image
    )


def remap(image):
    v, u = np.indices((45, 83), np.float32)
    rows = v * (len(image) + 6) / 44 - 3 + np.sin(u / 5)
    columns = u * (image.shape[1] + 6) / 82 - 3 + np.cos(v / 3)
    wild = np.float32([np.nan, np.inf, -np.inf, 3e9, -3e9, 1e30, 9.9e8, 65536.5, -1, -0.5])
    rows[20, 30:40] = columns[22, 40:50] = rows[24, :10] = columns[24, :10] = wild
    yield near(image, [image, rows, columns], {}, sampled(image, rows, columns))


def warp_affine(image):
    size = {"height": len(image) + 2, "width": image.shape[1] + 33}
    for matrix in ([[0.9, 0.3, -7.5], [-0.3, 0.9, 11.25]], [[1, 0, 0], [0, 1, 0]]):
        warp = partial(
            ndimage.affine_transform,
            matrix=np.array(matrix),
            output_shape=tuple(size.values()),
            order=1,
            mode="grid-constant",
        )
        yield near(image, [image, np.array(matrix, float)], size, planes(warp, real(image)))
    for wild in (np.nan, np.inf, 1e300):
        matrix = np.array([[1, 0, wild], [0, 1, 0]])
        yield Case([image, matrix], size, np.zeros((*size.values(), *image.shape[2:])), 0)


def up_to(like, level):
    return cv2.pyrUp(level)[: len(like), : like.shape[1]]


def pyramid(image, levels):
    found = [real(image)]
    for _ in range(levels):
        found.append(cv2.pyrDown(found[-1]))
    return found


def bands(image, levels):
    found = pyramid(image, levels)
    return [a - up_to(a, b) for a, b in pairwise(found)] + found[-1:]


def collapsed(levels):
    return levels[0] + up_to(levels[0], collapsed(levels[1:])) if levels[1:] else levels[0]


def blend(image):
    other = image[::-1, ::-1].copy()
    mask = (np.indices(image.shape[:2]).sum(0) < len(image)) * np.uint8(255)
    shares = [spread(share, image) for share in pyramid(mask / 255, 2)]
    mixed = [
        share * a + (1 - share) * b
        for share, a, b in zip(shares, bands(image, 2), bands(other, 2), strict=True)
    ]
    yield near(image, [image, other, mask], {"levels": 2}, collapsed(mixed))


def nv12_to_rgb(image):
    rows, columns = (side + side % 2 for side in image.shape[:2])
    frame = np.resize(image, (rows * 3 // 2, columns))
    expected = cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12)[: len(image), : image.shape[1]]
    luma, chroma = frame[: len(image), : image.shape[1]], frame[rows:].reshape(rows // 2, -1, 2)
    yield Case([luma, chroma], {}, expected, 1)


def demosaic(image):
    # OpenCV has no floats, and gives black to an image with no inner pixel.
    if min(image.shape) < 3:
        yield Case([np.full_like(image, 1)], {}, np.ones((*image.shape, 3)), 0)
        return
    scale = 65535 if image.dtype.kind == "f" else 1
    whole = np.rint(image * scale).astype(np.uint16)
    for (row, column), name in zip(np.ndindex(2, 2), ("RGGB", "GRBG", "GBRG", "BGGR"), strict=True):
        expected = cv2.cvtColor(whole, getattr(cv2, f"COLOR_Bayer{name}2RGB")) / scale
        yield Case([image], {"red_row": row, "red_column": column}, expected, 1.01 / scale)


def to_tensor(image):
    mean, deviation = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
    expected = ((image / 255 - mean) / deviation).transpose(2, 0, 1)
    yield Case([image, mean, deviation], {}, expected, 1e-6)


def gaussian(image):
    for sigma in (1.9, 2.1):
        blur = partial(ndimage.gaussian_filter, sigma=sigma)
        yield near(image, [image], {"sigma": sigma}, planes(blur, real(image)))


def unsharp(image):
    sharpen = partial(filters.unsharp_mask, radius=1.2, amount=1.5, preserve_range=True)
    yield near(image, [image], {"sigma": 1.2, "amount": 1.5}, planes(sharpen, real(image)))


def shifts(image, radius):
    """Each offset, with the image there under a mirror."""
    padded = np.pad(real(image), [(radius, radius)] * 2 + [(0, 0)] * (image.ndim - 2), "reflect")
    for j, i in np.ndindex(2 * radius + 1, 2 * radius + 1):
        yield j - radius, i - radius, padded[j : j + len(image), i : i + image.shape[1]]


def weighted_mean(image, terms):
    terms = [(spread(weight, image), other) for weight, other in terms]
    return sum(weight * other for weight, other in terms) / sum(weight for weight, _ in terms)


def bilateral(image):
    sigma = 0.1 * white(image)
    params = {"radius": 3, "sigma_colour": sigma, "sigma_space": 2}
    terms = (
        (np.exp(-((np.atleast_3d(abs(other - image)).sum(2) / sigma) ** 2 + square / 4) / 2), other)
        for j, i, other in shifts(image, 3)
        if (square := j * j + i * i) <= 9
    )
    yield near(image, [image], params, weighted_mean(image, terms))
    if image.dtype == np.uint8:
        yield Case([image], params, cv2.bilateralFilter(image, 7, sigma, 2), 1)


def guided(image):
    epsilon = (0.08 * white(image)) ** 2

    def smooth(a):
        box = partial(ndimage.uniform_filter, size=17)
        variance = box(a * a) - box(a) ** 2
        slope = variance / (variance + epsilon)
        return box(slope) * a + box((1 - slope) * box(a))

    yield near(image, [image], {"epsilon": epsilon}, planes(smooth, real(image)))


def nl_means(image):
    strength = 0.05 * white(image)

    def weight(other):
        squares = np.atleast_3d((other - image) ** 2).mean(2)
        return np.exp(-ndimage.uniform_filter(squares, 5, mode="mirror") / strength**2)

    terms = ((weight(other), other) for _, _, other in shifts(image, 2))
    params = {"strength": strength, "patch": 2, "search": 2}
    yield near(image, [image], params, weighted_mean(image, terms))


def local_laplacian(image):
    grey = np.atleast_3d(image).mean(2, float)
    gap = max(np.ptp(grey) / 4, 1e-30)
    tone = (grey - grey.min()) / gap
    mixed = [0, 0, 0]
    for k in range(5):
        curved = k + 0.8 * (tone - k) + 1.5 * (tone - k) * np.exp(-((tone - k) ** 2) / 2)
        for level, (band, own) in enumerate(zip(bands(curved, 2), pyramid(tone, 2), strict=True)):
            mixed[level] += band * np.maximum(1 - abs(own - k), 0)
    params = {"detail": 1.5, "contrast": 0.8, "tones": 5, "levels": 2}
    yield near(image, [image], params, image + spread((collapsed(mixed) - tone) * gap, image))


def equalize(image):
    if image.dtype == np.uint8:
        yield Case([image], {}, cv2.equalizeHist(image), 1)
    below = np.searchsorted(np.sort(image, None), image, "right") - np.sum(image == image.min())
    yield near(image, [image], {}, white(image) * below / below.max() if below.any() else image, 0)


def clahe(image):
    for clip, tiles in ((40, 8), (2.5, 8), (0, 3), (900, 2)):
        expected = cv2.createCLAHE(clip, (tiles, tiles)).apply(image)
        yield Case([image], {"clip": clip, "tiles": tiles}, expected, 1)


def otsu(image):
    level = cv2.threshold(image, 0, 1, cv2.THRESH_OTSU)[0]
    # Where no pixel has the next levels, OpenCV's rounding chooses among them.
    yield Case([image], {}, np.array(image[image <= level].max(initial=0)), 0)


def sauvola(image):
    scale = {"r": 1 if image.dtype.kind == "f" else white(image) / 2}
    expected = filters.threshold_sauvola(real(image), 15, 0.3, **scale)
    # A flat window's deviation is the root of a rounding error.
    yield Case(
        [image], {"k": 0.3}, expected, 3e-4 if image.dtype.kind == "f" else 1e-6 * scale["r"]
    )


def canny(image):
    for low, high in ((50, 150), (0, 30), (200.7, 20.2), (80, 80), (-5, 1e9)):
        yield Case([image], {"low": low, "high": high}, cv2.Canny(image, low, high), 0)


def corners(image):
    gx, gy = (ndimage.sobel(real(image), axis, mode="mirror") for axis in (1, 0))
    box = partial(ndimage.correlate, weights=np.ones((3, 3)), mode="mirror")
    xx, yy, xy = box(gx * gx), box(gy * gy), box(gx * gy)
    response = xx * yy - xy * xy - 0.04 * (xx + yy) ** 2
    if len(image) > 9:
        theirs = cv2.cornerHarris(image.astype(np.float32), 3, 3, 0.04)
        assert abs(theirs / theirs.max() - response / response.max()).max() < 1e-5
    is_peak = response == ndimage.maximum_filter(response, 3)
    expected = np.argwhere(is_peak & (response > 0.02 * max(response.max(), 0)))
    yield Case([image], {"level": 0.02}, expected, 0)


def label(image):
    blobs = image * (image > white(image) / 2)
    yield Case([blobs], {}, ndimage.label(blobs)[0], 0)
    if image.dtype == np.uint8:
        diagonals = ndimage.generate_binary_structure(image.ndim, 2)
        yield Case([blobs], {"connectivity": 2}, ndimage.label(blobs, diagonals)[0], 0)


def spots(image):
    counts = np.rint(200 * (image / white(image)) ** 4)
    mask = np.indices(image.shape).sum(0) % 23 != 1
    box = partial(ndimage.correlate, weights=np.ones((7, 7)), mode="constant")
    n, total, squares = (box(mask * counts**power) for power in range(3))
    with np.errstate(all="ignore"):
        mean = total / n
        dispersion = (squares - total * mean) / (n - 1) / mean
        is_strong = mask & (dispersion > 1 + 3.1 * np.sqrt(2 / (n - 1)))
        is_strong &= counts > mean + 3.1 * np.sqrt(mean)
    labels, found = ndimage.label(is_strong)
    each = np.arange(1, found + 1)
    centroids = np.reshape(ndimage.center_of_mass(counts, labels, each), (-1, 2))
    expected = np.column_stack([centroids, ndimage.sum_labels(counts, labels, each)])
    yield Case([counts.astype(image.dtype), mask], {"sigmas": 3.1}, expected, 1e-6)


def stereo(image):
    # Whole levels keep the sums of floats exact.
    left = np.rint(image * (255 / white(image))).astype(image.dtype)
    right = np.roll(left, -5, 1)
    columns = np.arange(left.shape[1])
    costs = [
        ndimage.correlate(
            abs(real(left) - right[:, np.maximum(columns - d, 0)]), np.ones((9, 9)), mode="nearest"
        )
        for d in range(20)
    ]
    yield Case([left, right], {"disparities": 20}, np.argmin(costs, 0), 0)


def optical_flow(image):
    second = ndimage.shift(image, (0.3, -0.4), order=1, mode="nearest")
    damping = (0.002 * white(image)) ** 2
    both = real(image) + second
    slopes = [ndimage.correlate1d(both, [-0.25, 0, 0.25], axis, mode="nearest") for axis in (0, 1)]
    box = partial(ndimage.uniform_filter, size=15, mode="nearest")
    matrix = np.dstack([box(a * b) for a, b in product(slopes, slopes)]).reshape(*both.shape, 2, 2)
    sides = np.dstack([box(a * (real(image) - second)) for a in slopes])
    flow = np.linalg.solve(matrix + damping * np.eye(2), sides[..., None])[..., 0]
    if len(image) > 100:
        assert abs(np.median(flow, (0, 1)) - (0.3, -0.4)).max() < 0.1
    yield Case([image, second], {"damping": damping}, flow, 1e-3)


def richardson_lucy(image):
    psf = np.arange(1, 13).reshape(3, 4) / 78
    restore = partial(restoration.richardson_lucy, psf=psf, num_iter=4, clip=False)
    # Its FFT would leave noise where the image is black.
    lit = np.maximum(image, np.array(white(image) / 50, image.dtype))
    yield near(image, [lit, psf], {"steps": 4}, planes(restore, real(lit)))


def heat(image):
    def spread_out(u):
        for _ in range(11):
            u = u + 0.2 * ndimage.laplace(u, mode="nearest")
        return u

    yield near(image, [image], {"steps": 11}, planes(spread_out, real(image)))


def wave(image):
    u = before = real(image)
    for _ in range(11):
        u, before = 2 * u - before + 0.25 * ndimage.laplace(u, mode="constant"), u
    yield Case([image, image], {"steps": 11}, (u, before), 1e-5 * white(image))


def gray_scott(image):
    fields = [1 - image / 2, image / 4]
    u, v = map(real, fields)
    laplace = partial(ndimage.laplace, mode="wrap")
    for _ in range(11):
        meets = u * v * v
        u, v = (
            u + 0.16 * laplace(u) - meets + 0.035 * (1 - u),
            v + 0.08 * laplace(v) + meets - v / 10,
        )
    yield Case(fields, {"steps": 11}, (v, u), 1e-5)


def layer_norm(image):
    apart = real(image) - real(image).mean(1, keepdims=True)
    yield Case([image], {}, apart / np.sqrt(real(image).var(1, keepdims=True) + 1e-5), 1e-4)


def by(function):
    return lambda image: [near(image, [image], {}, function(real(image)))]


def grey(image):
    yield near(image, [image], {}, cv2.cvtColor(image.astype(np.float32), cv2.COLOR_RGB2GRAY))


def softmax(image):
    yield Case([image], {}, special.softmax(real(image), 1), 1e-6)


PEERS = {
    "resize_linear": partial(resize, cv2.INTER_LINEAR),
    "resize_cubic": partial(resize, cv2.INTER_CUBIC),
    "resize_lanczos": partial(resize, cv2.INTER_LANCZOS4),
    "resize_area": partial(resize, cv2.INTER_AREA),
    "pyr_down": by(cv2.pyrDown),
    "pyr_up": by(cv2.pyrUp),
}


def photographs(dtype, channels):
    photo = data.astronaut() if channels else data.camera()
    if channels == 4:
        photo = np.dstack([photo, data.camera()])
    # The lower bits are not left empty.
    levels = (photo + np.random.default_rng(1).uniform(-0.45, 0.45, photo.shape)).clip(0, 255)
    levels *= WHITE[dtype] / 255
    photo = (levels if dtype == "float32" else np.rint(levels)).astype(dtype)
    return [photo[80 : 80 + rows, 150 : 150 + columns].copy() for rows, columns in SIZES]


def cases_of(name, dtype):
    peer = PEERS.get(name) or globals()[name]
    return [case for image in photographs(dtype, KINDS[name][dtype]) for case in peer(image)]
