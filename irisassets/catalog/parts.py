"""One immutable Parquet file, whose footer says which items and cells it holds."""

from __future__ import annotations

import io
import json
import os
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from irisassets.errors import InputError

FORMAT_VERSION = 1
FOOTER = "irisassets"
ROW_GROUP_BYTES = 8_000_000  # a reader skips whole groups, so they are kept small where rows are bulky


@dataclass(frozen=True, eq=False)
class Part:
    path: Path
    items: Mapping[str, str]
    cells: Mapping[tuple[str, ...], str]
    rows: int

    @classmethod
    def open(cls, path: Path) -> Part:
        footer = read_footer(path)
        cells = {tuple(cell): key for cell, key in footer["cells"]}
        return cls(path, footer["items"], cells, footer["rows"])

    @classmethod
    def write(
        cls,
        folder: Path,
        frames: list[pl.DataFrame],
        items: Mapping[str, str],
        cells: Mapping[tuple[str, ...], str],
    ) -> Part:
        rows = sum(map(len, frames))
        part = cls(folder / f"part-{uuid.uuid4().hex}.parquet", items, cells, rows)
        write_parquet(part.path, frames, items=items, cells=list(cells.items()), rows=rows)
        return part


def scan(files: list[Path]) -> pl.LazyFrame:
    """Paths are taken literally: a catalog may lie in a folder with * or = in its name."""
    return pl.scan_parquet(files, glob=False, hive_partitioning=False)


def read_footer(path: Path) -> dict[str, Any]:
    try:
        footer: dict[str, Any] = json.loads(pl.read_parquet_metadata(path)[FOOTER])
    except (pl.exceptions.PolarsError, KeyError):
        raise InputError(
            f"{path} is damaged or was not written by irisassets. Delete it; the next run computes what is missing."
        ) from None
    if footer["format"] > FORMAT_VERSION:
        raise InputError(
            f"{path} is in catalog format {footer['format']}, and this irisassets reads format {FORMAT_VERSION}. "
            "Upgrade irisassets."
        )
    return footer


def write_parquet(path: Path, frames: list[pl.DataFrame], **footer: object) -> None:
    row_bytes = frames[0].head(1000).estimated_size() / max(1, min(len(frames[0]), 1000))
    buffer = io.BytesIO()
    pl.concat([frame.lazy() for frame in frames]).sink_parquet(
        buffer,
        compression_level=1,
        row_group_size=max(1, min(250_000, int(ROW_GROUP_BYTES / max(row_bytes, 1)))),
        statistics={"min": True, "max": True, "null_count": True, "distinct_count": False},
        metadata={FOOTER: json.dumps({"format": FORMAT_VERSION, **footer})},
    )
    write_whole(path, buffer.getbuffer())


def write_whole(path: Path, content: bytes | memoryview) -> None:
    """The file appears complete or not at all, whenever the process or the disk gives out."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
