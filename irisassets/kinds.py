"""The image kinds of ISO/IEC 19794-6: the whole frame, a crop around the iris, and that crop with the rest painted.

An encoder spends nothing on what is cut off, and little on what is flat, so more of a small file is left for the iris.
"""

import math
from typing import Literal

import cv2
import numpy as np

from irisassets.arrays import Grey, Mask, Shape, window
from irisassets.compression import Regions
from irisassets.errors import Failure
from irisassets.records.image_kinds import (
    EYELID,
    HALF_HEIGHT,
    HALF_WIDTH,
    SCLERA,
    is_crop,
    is_painted,
    kind_of,
)
from irisassets.segmentation import Segmentation
from irisassets.segmentation.boundaries import inside

VERSION = 1

Kind = Literal["whole", "cropped", "masked"]
WHOLE: Kind = "whole"
LOCATOR = "learned"  # finds the iris to crop around: it needs no sizes, and can tell when there is no eye

BINOMIAL = np.array([1, 6, 15, 20, 15, 6, 1]) / 64
LOOSEST_CROP = 2  # times the pixels of the standard's crop
AGREEING = 0.1  # the share by which two findings of one iris's diameter may differ


def make(image: Grey, kind: str, found: Segmentation) -> Grey:
    """The picture of this kind, given where the iris is. No pixel is rescaled, and what the frame lacks is black."""
    if kind == WHOLE:
        return image
    x, y, shape = frame(kind, found)
    cropped = window(image, x, y, shape)
    return cropped if kind == "cropped" else _masked(cropped, found.seen_from(x, y, shape))


def frame(kind: str, found: Segmentation) -> tuple[int, int, Shape]:
    """The column and the row at which such a picture starts, which may lie outside the image, and its shape."""
    if kind == WHOLE:
        return 0, 0, found.shape
    if (limbus := found.limbus) is None:
        raise Failure(f"the iris to crop around was not found: {found.failure}")
    across, down = round(HALF_WIDTH * limbus.radius), round(HALF_HEIGHT * limbus.radius)
    return round(limbus.x) - across, round(limbus.y) - down, (2 * down + 1, 2 * across + 1)


def padded(found: Segmentation) -> bool:
    """Whether the crop leaves the frame."""
    x, y, (height, width) = frame("cropped", found)
    return min(x, y) < 0 or y + height > found.shape[0] or x + width > found.shape[1]


def regions(kind: str, found: Segmentation) -> Regions:
    """Where the iris and the pupil are in the picture of this kind, for a codec that spends its bytes on them."""
    x, y, shape = frame(kind, found)
    seen = found.seen_from(x, y, shape)
    pupil = np.zeros(shape, np.bool_) if seen.pupil is None else inside(seen.pupil, shape)
    return Regions(seen.mask, pupil if seen.lids is None else pupil & seen.lids.opening(shape))


def shown(picture: Grey, found: Segmentation, declared: str | None) -> str:
    """The kind of a picture from elsewhere. What its record declares stands unless the picture shows otherwise."""
    kind = declared or kind_of(picture)
    if found.limbus is None:
        return kind
    if picture.size > LOOSEST_CROP * math.prod(frame("cropped", found)[2]):
        return WHOLE
    if is_painted(picture):
        return "masked"
    return "cropped" if kind == "masked" else kind


def diameter(shape: Shape, found: Segmentation) -> int | None:
    """The iris's, in a picture of this shape. That for which a crop was cut stands, unless it is plainly wrong.

    Paint, padding and compression all move the edge that is found, and a record must not pass or fail by that.
    """
    if found.limbus is None:
        return None
    measured, cut_for = 2 * found.limbus.radius, (shape[1] - 1) / HALF_WIDTH
    return round(cut_for if is_crop(shape) and abs(measured / cut_for - 1) <= AGREEING else measured)


def _masked(image: Grey, found: Segmentation) -> Grey:
    assert found.limbus is not None
    painted = image.copy()
    mask: Mask = ~inside(found.limbus, image.shape)
    painted[mask] = SCLERA
    if found.lids is not None:
        lids = ~found.lids.opening(image.shape)
        painted[lids] = EYELID
        mask |= lids

    # A sharp edge would cost many bytes. Only the pixels within the filter's reach of the paint are blurred.
    smooth = cv2.sepFilter2D(painted, cv2.CV_32F, BINOMIAL, BINOMIAL, borderType=cv2.BORDER_REPLICATE)
    near = cv2.dilate(mask.view(np.uint8), np.ones((len(BINOMIAL),) * 2, np.uint8)) > 0
    return np.where(near, (smooth + 0.5).astype(np.uint8), painted)
