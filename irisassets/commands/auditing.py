"""The command `audit`."""

import sys
from collections import Counter
from pathlib import Path

import polars as pl

from irisassets import compression, datasets
from irisassets.catalog import workers
from irisassets.catalog.files import SourceFile
from irisassets.datasets.files import is_image, list_files, summarise
from irisassets.errors import Failure, InputError
from irisassets.formats import FORMATS

AUDIT_COLUMNS = pl.Schema(
    {
        "path": pl.String,
        "verdict": pl.String,
        "quality": pl.Int32,
        "strength": pl.Float64,
        "source": pl.String,
        "problem": pl.String,
    }
)


def audit(folder: Path, style: str) -> None:
    listing = list_files(folder.expanduser())
    names = [name for name in listing.files if is_image(name)]
    if not names:
        raise InputError(
            f"No images in {folder} ({summarise(listing.files)}). Unpack them, or pass another folder."
        )
    with workers.start() as pool:
        found = pool.executor.map(_history, [listing.folder / name for name in names], chunksize=64)
        rows = pl.DataFrame(
            [{"path": name, **row} for name, row in zip(names, found, strict=True)], AUDIT_COLUMNS
        )
    sys.stdout.write(FORMATS[style](rows))

    counts = Counter(rows.select("verdict", "quality").iter_rows()).most_common()
    kinds = [
        f"{count:,} {verdict}" + (f" at quality {quality}" if quality else "")
        for (verdict, quality), count in counts
    ]
    print(f"{len(rows):,} images: {', '.join(kinds)}.", file=sys.stderr)


def _history(path: Path) -> dict[str, object]:
    try:
        data = SourceFile.hashed(path).content()
        return vars(compression.jpeg_history(datasets.read_image(data), data))
    except Failure as failure:
        return {"verdict": "unreadable", "problem": str(failure)}
