"""Applying a plain function to the rows of a frame."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import polars as pl

Row = dict[str, Any]


def map_rows(
    function: Callable[..., Row | Sequence[Row | None] | None],
    rows: pl.LazyFrame,
    each: Sequence[str] = (),
    **loaders: Callable[[Any], object],
) -> pl.LazyFrame:
    """The rows, with the columns that `function` gives for them. A result of None drops its row.

    The function's parameters are named after columns, and a loader turns a column's value into the argument.
    Rows with equal arguments share one call. Where work is shared further, name the parameters that differ in
    `each`: they then come as lists, and the function gives a list with a result for each position.
    """
    frame, names = rows.collect(), list(inspect.signature(function).parameters)
    shared = [name for name in names if name not in each]
    distinct = frame.with_row_index("_alike").group_by(names, maintain_order=True).agg("_alike")
    calls = distinct.group_by(shared or pl.lit(0), maintain_order=True).agg("_alike", *each)

    positions, results = [], []
    for call in calls.iter_rows(named=True, buffer_size=64):
        found: Any = function(
            *(loaders[name](call[name]) if name in loaders else call[name] for name in names)
        )
        for alike, result in zip(call["_alike"], found if each else [found], strict=True):
            if result is not None:
                positions += alike
                results += [result] * len(alike)
    added = pl.DataFrame(results, infer_schema_length=None, strict=False)
    return frame[positions].with_columns(added.iter_columns()).lazy()
