"""What a report shows, described apart from how it is drawn."""

from dataclasses import dataclass
from typing import Literal

import polars as pl

POINTS = {  # the columns of a chart's points, and what they are if left out
    "panel": pl.lit(""),
    "group": pl.lit(""),  # panels of one group have the same axes
    "series": pl.lit(""),
    "style": pl.lit("marked"),  # or line, dots, or guide
    "x": pl.lit(None, pl.Float64),
    "y": pl.lit(None, pl.Float64),
    "low": pl.lit(None, pl.Float64),
    "high": pl.lit(None, pl.Float64),
    "missed": pl.lit(False),  # the files there are not of the size that was asked for
}


@dataclass(frozen=True)
class Axis:
    label: str
    scale: Literal["linear", "log", "symlog", "probit"] = "linear"
    include: tuple[float, ...] = ()  # values that are always in view


@dataclass(frozen=True, eq=False)
class Chart:
    """Small panels that share a legend. Panels, series and points come in the order of `rows`."""

    name: str  # of its file
    title: str
    caption: str
    x: Axis
    y: Axis
    rows: pl.DataFrame
    folded: bool = False


@dataclass(frozen=True, eq=False)
class Listing:
    title: str
    caption: str
    rows: pl.DataFrame
    folded: bool = False


def points(rows: pl.DataFrame, **columns: pl.Expr | str) -> pl.DataFrame:
    """Rows for a chart. Whatever has no place on an axis is dropped."""
    chosen = rows.with_columns(**(POINTS | columns)).select(*POINTS)
    numbers = chosen.with_columns(pl.col("x", "y", "low", "high").cast(pl.Float64))
    return numbers.filter(pl.col("x").is_finite() & pl.col("y").is_finite())
