"""Seeded pictures that compress as photographs do."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

BAND_ROWS = 500
SENSOR_NOISE = 2.0
JPEG_QUALITY = 92


def photograph(height: int, width: int, seed: int) -> NDArray[np.uint8]:
    """Discs of every size, each hiding the last, under texture and a sensor's noise."""
    random = np.random.default_rng(seed)
    picture = np.full((height, width, 3), 128, np.uint8)
    radii = 4 / np.sqrt(random.uniform(1e-4, 1, height * width // 150))
    for radius in np.sort(radii)[::-1]:
        centre = int(random.integers(width)), int(random.integers(height))
        colour = random.uniform(40, 215) + random.normal(0, 15, 3)
        cv2.circle(picture, centre, int(radius), colour.tolist(), cv2.FILLED, cv2.LINE_AA)
    for top in range(0, height, BAND_ROWS):
        band = picture[top : top + BAND_ROWS]
        coarse = random.standard_normal((len(band) // 4 + 1, width // 4 + 1), np.float32)
        texture = cv2.resize(coarse, (width, len(band)), interpolation=cv2.INTER_CUBIC)
        noise = random.standard_normal(band.shape, np.float32)
        band[:] = np.clip(band + 5 * texture[..., None] + SENSOR_NOISE * noise, 0, 255)
    return picture


def save(picture: NDArray[np.uint8], path: Path) -> None:
    options = [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY] if path.suffix == ".jpg" else []
    if not cv2.imwrite(str(path), picture, options):
        raise OSError(f"{path} cannot be written")
