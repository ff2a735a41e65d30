"""Which class of a mask file is the iris: the one that the settings name, or the one that its shape shows."""

import cv2
import numpy as np
from PIL import ImageColor

from irisassets.arrays import Mask
from irisassets.datasets.decoding import Picture
from irisassets.datasets.mask_classes import MaskClass, find_classes
from irisassets.errors import Failure

_SETTING = "iris_value or mask_values"
_ROUND = 0.65  # an outline's share of the circle around it; the opening between the lids has about half


def find_iris(picture: Picture, iris: int | str | None) -> Mask:
    classes = find_classes(picture)
    if iris is not None and (named := _named(picture, classes, iris)) is not None:
        return named
    if len(classes) == 1:
        return ~classes[0].area  # empty, whichever colour the background has
    if iris is not None:
        raise Failure(f"mask has the values {_values(picture, classes)}, but not {iris}; check {_SETTING}")
    found = _one_of_two(picture, *classes) if len(classes) == 2 else _one_of_several(classes)
    if found is None:
        values = _values(picture, classes)
        raise Failure(f"mask has the values {values}, and no clear iris; name its value in {_SETTING}")
    return found


def _named(picture: Picture, classes: list[MaskClass], iris: int | str) -> Mask | None:
    colour = ImageColor.getrgb(iris)[:3] if isinstance(iris, str) else (iris,)
    areas = [found.area for found in classes if found.has_colour(colour)]
    if isinstance(iris, int) and picture.indices is not None and (indexed := picture.indices == iris).any():
        soft = [found.area for found in classes if found.tolerance and found.area[indexed].all()]
        areas = (soft or [indexed]) + areas
    # A number may be both an index and another class's grey level, as 0 is where the palette starts with white.
    return min(areas, key=_corners, default=None)


def _one_of_two(picture: Picture, dark: MaskClass, bright: MaskClass) -> Mask | None:
    """The background is what holds the frame's corners, which an iris leaves even in a tight crop."""
    corners = _corners(dark.area)
    if corners == 4 or (corners >= 2 and _is_ring(bright.area)):
        iris = bright.area
    elif corners == 0:
        # A solid dark spot could also be the pupil, in a crop that lies within a bright iris.
        indices = picture.indices
        set_bits = indices is not None and indices[dark.area].min() > indices[bright.area].max()
        if not (set_bits or _is_ring(dark.area)):
            return None
        iris = dark.area
    elif corners == 1 and _is_ring(dark.area, _ROUND):
        iris = dark.area
    else:
        return None
    return None if _is_padded_background(iris) else iris


def _one_of_several(classes: list[MaskClass]) -> Mask | None:
    """The only round ring. A pupil is solid, a sclera is long, and an outline to be ignored is thin."""
    rings = [found for found in classes if _corners(found.area) < 2 and _is_ring(found.area, _ROUND)]
    if len(rings) != 1:
        return None
    (ring,) = rings
    # 254 beside 255 may be a slip of the brush. Small numbers are labels.
    alike = [found for found in classes if found.colour and ring.colour and _is_near(found, ring)]
    return ring.area if len(alike) <= 1 else None


def _is_near(one: MaskClass, other: MaskClass) -> bool:
    return bool(np.abs(np.subtract(one.colour, other.colour)).max() <= 0.03 * max(other.colour))


def _is_ring(area: Mask, roundness: float = 0) -> bool:
    """Thick, and open at its centre. The lids may have cut it into a U or two pieces."""
    hull = cv2.convexHull(cv2.findNonZero(area.view(np.uint8)))
    (x, y), radius = cv2.minEnclosingCircle(hull)
    size = cv2.contourArea(hull)
    is_thick = np.count_nonzero(area) >= 0.3 * size
    return bool(is_thick and not area[round(y), round(x)] and size >= roundness * np.pi * radius**2)


def _is_padded_background(area: Mask) -> bool:
    """A frame or bars in the iris's own colour make the background look enclosed: a large box with a hole."""
    x, y, width, height = cv2.boundingRect(area.view(np.uint8))
    box = area[y : y + height, x : x + width]
    return bool(box.size > area.size / 2 and _corners(box) == 4 and _border(box) > 0.6 and not box.all())


def _corners(area: Mask) -> int:
    """How many of the frame's corners the area holds."""
    return int(np.count_nonzero(area[[0, 0, -1, -1], [0, -1, 0, -1]]))


def _border(area: Mask) -> float:
    """The area's share of the frame's border."""
    return float(np.concatenate([area[0], area[-1], area[:, 0], area[:, -1]]).mean())


def _values(picture: Picture, classes: list[MaskClass]) -> str:
    """As the settings take them. A palette's colours come with their indices."""
    if picture.indices is None:
        return ", ".join(map(str, classes))
    return ", ".join(
        f"{found} (index {np.bincount(picture.indices[found.area]).argmax()})" for found in classes
    )
