"""A segmentation as columns, and back."""

from functools import lru_cache

import numpy as np
import polars as pl

from irisassets.arrays import Shape
from irisassets.catalog.table import Column
from irisassets.segmentation import Segmentation, Sizes
from irisassets.segmentation.boundaries import from_parameters
from irisassets.tables import columns
from irisassets.tables.mapping import Row
from irisassets.tables.pictures import from_png, to_png

_PARAMETERS = "an ellipse's x, y, semi-axes and tilt, or a polygon's angle, x and y for each vertex."

BOUNDARIES = {
    "pupil": Column(pl.List(pl.Float64), f"The inner boundary: {_PARAMETERS}", True, blob=True),
    "limbus": Column(pl.List(pl.Float64), f"The outer boundary: {_PARAMETERS}", True, blob=True),
}

COLUMNS = (
    {
        f"{name}_{measure}": Column(pl.Float32, f"{words} of the {name}, in pixels.", True)
        for name in ("pupil", "limbus")
        for measure, words in (("x", "Centre column"), ("y", "Centre row"), ("radius", "Mean radius"))
    }
    | BOUNDARIES
    | {
        "visible": Column(
            pl.Binary, "The mask as a PNG file, where it is not just the ring.", True, blob=True
        )
    }
    | columns.FAILURE
)

OUTLINE = pl.struct("pupil", "limbus", "visible", "failure")  # all that `from_row` needs, as one column


def to_row(found: Segmentation) -> Row:
    row: Row = {"failure": found.failure}
    if found.visible is not None:
        row["visible"] = to_png(found.visible.astype(np.uint8) * np.uint8(255))
    for name, boundary in (("pupil", found.pupil), ("limbus", found.limbus)):
        if boundary is not None:
            row[name] = boundary.parameters
            row |= {f"{name}_{measure}": getattr(boundary, measure) for measure in ("x", "y", "radius")}
    return row


def from_row(row: Row, shape: Shape) -> Segmentation:
    """Equal rows that come close together give one object, which draws its ring only once."""
    return _restore(
        tuple(row["pupil"] or ()), tuple(row["limbus"] or ()), row["visible"], row["failure"], shape
    )


@lru_cache(maxsize=16)
def _restore(
    pupil: tuple[float, ...], limbus: tuple[float, ...], png: bytes | None, failure: str | None, shape: Shape
) -> Segmentation:
    inner, outer = (
        from_parameters(list(parameters)) if parameters else None for parameters in (pupil, limbus)
    )
    return Segmentation(inner, outer, shape, from_png(png) > 0 if png else None, failure=failure)


def sizes(diameters: list[int]) -> Sizes:
    """From the column that `Design.with_sizes` adds."""
    return Sizes((diameters[0], diameters[1]), (diameters[2], diameters[3]))
