"""The classes of a mask file: its few colours, and the area of each, once soft edges are shared out."""

from dataclasses import dataclass

import cv2
import numpy as np

from irisassets.arrays import Array, Mask
from irisassets.datasets.decoding import Picture
from irisassets.errors import Failure

_MOST_CLASSES = 16
_SMALLEST_CLASS = 0.001  # of the frame, where soft edges or noise could pass for one
# Shares of the picture's contrast:
_FLAT = 0.05  # the variation within a class
_APART = 0.12  # the least difference between two classes


@dataclass(frozen=True)
class MaskClass:
    area: Mask
    colour: tuple[float, ...]  # grey or RGB, and empty if transparent
    tolerance: float = 0  # how far compression may have moved the colour

    @property
    def brightness(self) -> float:
        return float(np.mean(self.colour)) if self.colour else -np.inf

    def has_colour(self, colour: tuple[float, ...]) -> bool:
        return bool(self.colour) and bool(np.abs(np.subtract(self.colour, colour)).max() <= self.tolerance)

    def __str__(self) -> str:
        if len(set(self.colour)) > 1:
            return "#" + "".join(f"{round(part):02x}" for part in self.colour)
        return f"{self.colour[0]:g}" if self.colour else "transparent"


def find_classes(picture: Picture) -> list[MaskClass]:
    """From the darkest to the brightest."""
    colours = np.moveaxis(np.atleast_3d(picture.samples), 2, 0).astype(np.float32, order="C")
    if (colours == colours[0]).all():
        colours = colours[:1]
    elif colours.max() > 255:
        colours //= 256
    elif picture.samples.dtype.kind == "f" and colours.max() <= 1:
        colours *= 255

    if picture.alpha is None or picture.alpha.min() == picture.alpha.max():
        opacity = np.ones_like(colours[0])
        found = _areas(colours, picture.lossy)
    else:
        # What is transparent is one class, whatever colours it hides. Over a photograph, alpha alone counts.
        opacity = picture.alpha.astype(np.float32) / picture.alpha.max()
        shown = np.concatenate([colours * opacity, [opacity * max(colours.max(), 1)]])
        found = _areas(shown, picture.lossy) or _areas(opacity[None], picture.lossy)
    if not found:
        raise Failure("mask has many shades, like a photograph; save it with one value for each class")

    areas, exact = found
    tolerance = 0 if exact else _APART / 2 * float(np.ptp(colours, axis=(1, 2)).max())
    classes = []
    for area in areas:
        typical = np.s_[:, area.argmax(), None] if exact else np.s_[:, area.ravel()]
        *colour, opaque = np.median(np.vstack([colours, [opacity]]).reshape(-1, area.size)[typical], axis=1)
        classes.append(MaskClass(area, tuple(map(float, colour)) if opaque > _FLAT else (), tolerance))
    return sorted(classes, key=lambda found: found.brightness)


def _areas(channels: Array, lossy: bool) -> tuple[list[Mask], bool] | None:
    """Each class's area, and whether it is all of one value. None if the picture has no such classes."""
    areas = _equal_areas(channels)
    if areas and (len(areas) <= 2 or not (lossy or _are_soft_edges(channels, areas))):
        return areas, True
    areas = _similar_areas(channels, lossy)
    return (areas, False) if areas else None


def _equal_areas(channels: Array) -> list[Mask] | None:
    areas: list[Mask] = []
    left = np.ones(channels.shape[1:], bool)
    while left.any():
        if len(areas) == _MOST_CLASSES:
            return None
        areas.append((channels == _first(channels, left)).all(axis=0))
        left &= ~areas[-1]
    return areas


def _are_soft_edges(channels: Array, areas: list[Mask]) -> bool:
    """Resizing by a whole factor leaves only a few values, in thin lines between those of the classes."""
    solid: list[Array] = []
    thin: list[Array] = []
    for area in areas:
        core = cv2.erode(area.view(np.uint8), np.ones((3, 3), np.uint8))
        (solid if core.mean() >= _SMALLEST_CLASS else thin).append(_first(channels, area))
    if len(solid) < 2 or not thin:
        return False
    low, high = np.min(solid, axis=0), np.max(solid, axis=0)
    # One thin value is a class, such as an outline to be ignored, unless it is a few stray pixels.
    if len(thin) < len(solid) and np.sort([area.mean() for area in areas])[:-2].sum() >= _SMALLEST_CLASS:
        return False
    return bool(((low <= np.array(thin)) & (np.array(thin) <= high)).all())


def _similar_areas(channels: Array, lossy: bool) -> list[Mask] | None:
    """Classes are the colours of flat patches, which neither soft edges nor JPEG's ringing form."""
    channels = channels / np.ptp(channels, axis=(1, 2)).max()
    window = np.ones((5, 5), np.uint8)
    variation = np.max([cv2.morphologyEx(part, cv2.MORPH_GRADIENT, window) for part in channels], axis=0)
    flat = variation <= _FLAT
    distances: list[Array] = []
    left = flat.copy()
    while left.mean() >= _SMALLEST_CLASS and len(distances) < _MOST_CLASSES:
        distances.append(np.abs(channels - _commonest(channels, left)).max(axis=0))
        left &= distances[-1] > _APART
        if len(distances) == 2 and not lossy:
            left &= variation == 0  # a gentle plateau in a map of probabilities is no third class
    if len(distances) == 1:  # the other class is too thin to have a flat patch
        distances.append(np.abs(channels - _first(channels, distances[0] == distances[0].max())).max(axis=0))
    if not distances:
        return None

    nearest, pure = np.argmin(distances, axis=0), np.min(distances, axis=0) <= _FLAT
    # In a mask the flat patches keep to their class's colour. In a photograph they drift between any colours.
    background = nearest == 0
    if pure[background].mean() < 0.75 or pure[~background].mean() < 0.25 or pure[flat].mean() < 0.95:
        return None
    if len(distances) > 2:
        # An edge between two classes may have the colour of a third, so thin lines go to their neighbours.
        from scipy.ndimage import distance_transform_edt  # slow to import, and seldom needed

        areas = [(nearest == number).view(np.uint8) for number in range(len(distances))]
        thin = ~np.any([cv2.morphologyEx(area, cv2.MORPH_OPEN, window) for area in areas], axis=0)
        nearest = nearest[tuple(distance_transform_edt(thin, return_distances=False, return_indices=True))]
    return [nearest == number for number in range(len(distances))]


def _first(channels: Array, area: Mask) -> Array:
    """The colour of the area's first pixel, shaped to be compared with `channels`."""
    return channels.reshape(len(channels), -1)[:, area.argmax(), None, None]


def _commonest(channels: Array, area: Mask) -> Array:
    colours = channels[:, area]
    bins = 256 ** np.arange(len(colours)) @ np.rint(colours / (_FLAT / 4)).astype(np.int64)
    _, firsts, counts = np.unique(bins, return_index=True, return_counts=True)
    return colours[:, firsts[counts.argmax()], None, None]
