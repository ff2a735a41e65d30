"""How a table is defined: its columns, the rows it wants, and how one item becomes rows.

The rows of every table form a matrix. One axis is the *items* that are computed one by one: images, conditions,
or the data set as a whole. The other is the *cells* computed for each: a metric under a condition, say.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import polars as pl

from irisassets.catalog.conditions import parse
from irisassets.catalog.recipes import Recipe

if TYPE_CHECKING:
    from irisassets.catalog.study import Study
    from irisassets.catalog.work import Work

Cell = tuple[str, ...]  # values of the table's `cell` columns
Row = dict[str, Any]
C = TypeVar("C", bound=Cell)


@dataclass(frozen=True)
class Column:
    dtype: pl.DataType | type[pl.DataType]
    comment: str
    nullable: bool = False
    bulky: bool = False  # stays out of the table's SQL view


@dataclass(frozen=True, eq=False)
class Block:
    """Every cell for every item, each with its key. The cells of a block are computed together."""

    items: Mapping[str, str]
    cells: Mapping[Cell, str]
    rows: int = 1  # expected for each item and cell
    given: Callable[[str], Any] | None = None  # what an item needs from outside the catalog's tables
    on_hold: bool = False  # cannot be computed now; rows that exist are kept


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    description: str
    stage: str
    version: int  # raise it, and have it in the table's recipes, whenever `compute` gives other rows
    reads: tuple[Table, ...]
    columns: Mapping[str, Column]
    key: tuple[str, ...]  # unique within a data set
    item: Literal["image_id", "condition", "dataset"]
    cell: tuple[str, ...]
    plan: Callable[[Study], Iterable[Block]]
    compute: Callable[[Work], Iterable[Row] | Iterable[pl.DataFrame]]
    summary: Callable[[pl.LazyFrame], pl.LazyFrame]
    notes: Callable[[Study], Iterable[str]] = field(default=lambda study: ())  # why rows are not to be had

    @cached_property
    def schema(self) -> pl.Schema:
        return pl.Schema({name: column.dtype for name, column in self.columns.items()})


def per_image(
    study: Study,
    cells: Mapping[C, Recipe],
    images: Collection[str] | None = None,
    **options: Any,
) -> Iterator[Block]:
    """Blocks for these cells of every image. A block holds one codec, so that a unit of work stays small."""
    groups: dict[object, dict[Cell, Recipe]] = defaultdict(dict)
    for cell, recipe in cells.items():
        codec = parse(cell[0]).codec if cell and "/" in cell[0] else None
        groups[codec, recipe.sources][cell] = recipe
    for group in groups.values():
        keys = study.keys(next(iter(group.values())).sources)
        items = keys if images is None else {name: keys[name] for name in images}
        yield Block(items, {cell: recipe.key for cell, recipe in group.items()}, **options)


def per_dataset(study: Study, key: str, **options: Any) -> Iterator[Block]:
    """The one block of a table that is computed all at once."""
    yield Block({study.name: key}, {(): ""}, **options)
