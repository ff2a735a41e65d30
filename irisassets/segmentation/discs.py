"""Where the pupil roughly is: the disc that is darkest, and whose rim's gradients point outwards most."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from irisassets.arrays import Array, Grey, Shape
from irisassets.errors import Failure
from irisassets.segmentation.holes import fill_holes

RADII = range(5, 11)  # one octave, in which a search is both cheap and sure
GLINT = np.ones((5, 5), np.uint8)  # anything bright and narrower than the least radius
LEAST_CONTRAST = 8  # grey levels between a pupil and its iris


class Disc(NamedTuple):
    score: float  # up to 1 for the gradients, and 1 for darkness
    x: float
    y: float
    radius: float

    def enlarged(self, factor: float) -> Disc:
        x, y = ((along + 0.5) * factor - 0.5 for along in (self.x, self.y))
        return Disc(self.score, x, y, self.radius * factor)


class Shades(NamedTuple):
    """Grey levels in and around a disc."""

    darkest: float  # all but a twentieth of the inside is brighter
    inside: float  # the median
    around: float  # three quarters of the band around it are brighter

    @classmethod
    def of(cls, image: Array, disc: Disc) -> Shades:
        y, x = np.ogrid[: image.shape[0], : image.shape[1]]
        distance = np.hypot(x - disc.x, y - disc.y) / disc.radius
        band, inside = np.sort(image[np.abs(distance - 1.45) < 0.2]), np.sort(image[distance < 0.8])
        return cls(*map(float, (inside[len(inside) // 20], inside[len(inside) // 2], band[len(band) // 4])))


def locate_pupil(image: Grey, least: float, most: float) -> Disc:
    """Of the best discs in each octave of radii, the one that also stands out most from its surroundings."""
    found = []
    factor = max(least / RADII.start, 1)
    while factor * RADII.start < most and min(image.shape) > 2 * RADII.stop * factor:
        disc, shades = best_in_octave(
            image, factor, range(RADII.start, min(RADII.stop, int(most / factor) + 1))
        )
        if (contrast := shades.around - shades.inside) >= LEAST_CONTRAST:
            found.append((disc.score + contrast / 255, disc))
        factor *= 2
    if not found:
        raise Failure("no pupil found")
    return max(found)[1]


def best_in_octave(image: Grey, factor: float, radii: range = RADII) -> tuple[Disc, Shades]:
    """The best disc whose radius is one of `radii` once the image is reduced by `factor`."""
    small = cv2.resize(image, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
    # A ring of lamps would pass for a pupil's rim.
    small = cv2.morphologyEx(small, cv2.MORPH_OPEN, GLINT)
    disc = darkest_disc(small, radii)
    return disc.enlarged(factor), Shades.of(small, disc)


def centred(image: Grey, disc: Disc, shades: Shades) -> Disc:
    """The disc moved onto the dark pixels near it. As found, it may be off by a fifth of its radius."""
    reach = 1.25 * disc.radius
    left, top = max(round(disc.x - reach), 0), max(round(disc.y - reach), 0)
    patch = image[top : round(disc.y + reach) + 1, left : round(disc.x + reach) + 1]
    dark = (patch <= (2 * shades.inside + shades.around) / 3).view(np.uint8)
    near = cv2.circle(
        np.zeros_like(dark), (round(disc.x - left), round(disc.y - top)), round(reach), 1, cv2.FILLED
    )
    moments = cv2.moments(cv2.bitwise_and(dark, near))
    if not moments["m00"]:
        return disc
    return disc._replace(x=left + moments["m10"] / moments["m00"], y=top + moments["m01"] / moments["m00"])


def darkest_disc(image: Array, radii: range) -> Disc:
    """The pupil detector of OSIRIS (Sutra et al. 2012). It is meant for a much reduced image."""
    height, width = image.shape
    filled = fill_holes(image)
    if filled.min() == filled.max():
        raise Failure("no pupil found")
    dx, dy = cv2.spatialGradient(filled, borderType=cv2.BORDER_REPLICATE)
    length = np.maximum(np.hypot(dx, dy), 1)

    pad = radii.stop
    shape = (cv2.getOptimalDFTSize(height + 2 * pad), cv2.getOptimalDFTSize(width + 2 * pad))
    borders = (pad, shape[0] - height - pad, pad, shape[1] - width - pad)
    planes = (dx / length, dy / length, 1 - filled / np.float32(255))
    spectra = [cv2.dft(cv2.copyMakeBorder(plane, *borders, cv2.BORDER_REPLICATE)) for plane in planes]
    discs = []
    for radius, filters in zip(radii, _filters(radii, shape), strict=True):
        a, b, c = (cv2.mulSpectrums(*pair, 0, conjB=True) for pair in zip(spectra, filters, strict=True))
        scores = cv2.idft(a + b + c, flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)[:height, :width]
        _, score, _, (x, y) = cv2.minMaxLoc(scores)
        discs.append(Disc(score, x, y, radius))
    return max(discs)


@lru_cache(maxsize=16)
def _filters(radii: range, shape: Shape) -> list[list[Array]]:
    """For each radius, the spectra that average the outward x and y over a ring, and anything over a disc."""
    y, x = np.indices(shape) - radii.stop
    distance = np.maximum(np.hypot(x, y), 1e-9)
    filters = []
    for radius in radii:
        ring, disc = (
            cv2.circle(np.zeros(shape, np.uint8), (radii.stop, radii.stop), radius, 1, thickness)
            for thickness in (2, cv2.FILLED)
        )
        weights = (x / distance * ring / ring.sum(), y / distance * ring / ring.sum(), disc / disc.sum())
        filters.append([cv2.dft(weight.astype(np.float32)) for weight in weights])
    return filters
