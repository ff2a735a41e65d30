"""A segmentation as columns, and back."""

import numpy as np
import polars as pl

from irisassets.arrays import Shape
from irisassets.catalog.table import Column, Row
from irisassets.segmentation import Segmentation
from irisassets.segmentation.boundaries import from_parameters
from irisassets.tables import columns
from irisassets.tables.images import from_png, to_png

_PARAMETERS = "an ellipse's x, y, semi-axes and tilt, or a polygon's angle, x and y for each vertex."

BOUNDARIES = {
    "pupil": Column(pl.List(pl.Float64), f"The inner boundary: {_PARAMETERS}", True, bulky=True),
    "limbus": Column(pl.List(pl.Float64), f"The outer boundary: {_PARAMETERS}", True, bulky=True),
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
            pl.Binary, "The mask as a PNG file, where it is not just the ring.", True, bulky=True
        )
    }
    | columns.FAILURE
)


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
    pupil, limbus = (from_parameters(row[name]) if row[name] else None for name in ("pupil", "limbus"))
    visible = from_png(row["visible"]) > 0 if row.get("visible") else None
    return Segmentation(pupil, limbus, shape, visible, failure=row["failure"])
