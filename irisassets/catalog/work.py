"""A unit of work: what a worker is sent, and what a table's `compute` sees of it."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import cv2
import polars as pl
from threadpoolctl import threadpool_limits

from irisassets.catalog.conditions import parse
from irisassets.catalog.grids import Grid
from irisassets.catalog.parts import Part, scan
from irisassets.catalog.table import Cell, Column, Row
from irisassets.segmentation import Sizes

T = TypeVar("T")


@dataclass(frozen=True)
class Input:
    """The files of an upstream table that a unit may need, each with the conditions in it, if it has any."""

    schema: pl.Schema
    files: list[tuple[Path, frozenset[str] | None]]


@dataclass
class Work:
    """`compute` is called once for each of `items`, with `item` set, and gives the rows of all `cells`."""

    compute: Callable[[Work], Iterable[Row] | Iterable[pl.DataFrame]]
    columns: Mapping[str, Column]
    key: tuple[str, ...]
    item_column: str
    dataset: str
    grid: Grid
    sizes: Sizes
    items: dict[str, str]
    cells: dict[Cell, str]
    inputs: dict[str, Input]
    givens: dict[str, Any]
    folder: Path
    seconds: float
    item: str = ""
    _loaded: dict[object, Any] = field(default_factory=dict)

    @property
    def given(self) -> Any:
        return self.givens[self.item]

    def wanted(self) -> dict[str, list[Cell]]:
        """The cells, grouped by their first value."""
        groups: dict[str, list[Cell]] = {}
        for first, *rest in self.cells:
            groups.setdefault(first, []).append(tuple(rest))
        return groups

    def scan(self, table: str, conditions: Collection[str] | None = None) -> pl.LazyFrame:
        """An upstream table's rows for this data set."""
        source = self.inputs[table]
        files = [
            path for path, held in source.files if conditions is None or not held or held & {*conditions}
        ]
        rows = scan(files) if files else source.schema.to_frame(eager=False)
        return rows if conditions is None else rows.filter(pl.col("condition").is_in(list(conditions)))

    def rows(self, table: str, conditions: Collection[str] | None = None) -> list[Row]:
        """An upstream table's rows for the current image. They are read once for the whole unit."""
        request = (table, None if conditions is None else frozenset(conditions))
        if request not in self._loaded:
            rows = self.scan(table, conditions).filter(pl.col("image_id").is_in(list(self.items))).collect()
            self._loaded[request] = rows.partition_by("image_id", as_dict=True)
        found = self._loaded[request].get((self.item,))
        return [] if found is None else found.to_dicts()

    def once(self, prepare: Callable[[Work], T]) -> T:
        """Something that all items of the unit share."""
        if prepare not in self._loaded:
            self._loaded[prepare] = prepare(self)
        shared: T = self._loaded[prepare]
        return shared

    def __call__(self) -> Part:
        """Compute items until the time is up, and store them. The part says how far that got."""
        cv2.setNumThreads(1)
        threadpool_limits(1)  # also on a cluster, where the order of a sum would depend on the threads
        schema = pl.Schema({name: column.dtype for name, column in self.columns.items()})
        deadline = time.monotonic() + self.seconds
        rows: list[Row] = []
        frames: list[pl.DataFrame] = []
        done = 0
        for item in self.items:
            self.item = item
            known = _with_condition({"dataset": self.dataset, self.item_column: self.item})
            for result in self.compute(self):
                if isinstance(result, pl.DataFrame):
                    constants = {name: pl.lit(value, schema[name]) for name, value in known.items()}
                    frames.append(result.with_columns(**constants).select(schema.names()).cast(schema))
                else:
                    rows.append(known | _with_condition(result))
            done += 1
            if time.monotonic() > deadline:
                break
        if rows or not frames:
            frame = pl.DataFrame(rows, schema=schema)
            # Later stages read one condition at a time, and skip the row groups of the others.
            frames.append(frame.sort("condition", maintain_order=True) if "condition" in schema else frame)
        self._check(frames)
        return Part.write(self.folder, frames, dict(islice(self.items.items(), done)), self.cells)

    def _check(self, frames: list[pl.DataFrame]) -> None:
        """A part is never computed again, so a faulty one must never be stored."""
        required = [name for name, column in self.columns.items() if not column.nullable]
        if gaps := {name for frame in frames for name in required if frame[name].has_nulls()}:
            raise ValueError(f"{self.compute.__module__} left {sorted(gaps)} null")
        keys = pl.concat([frame.select(self.key).hash_rows() for frame in frames])
        if keys.n_unique() < len(keys):
            raise ValueError(f"{self.compute.__module__} gave two rows the same {self.key}")


def _with_condition(row: Row) -> Row:
    return row | parse(row["condition"]).columns if "condition" in row else row
