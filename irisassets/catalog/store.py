"""The catalog folder, and how a table's rows for one data set are replaced in one step."""

from __future__ import annotations

import ctypes
import os
import shutil
import sys
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl
from filelock import BaseFileLock, FileLock, Timeout

from irisassets.catalog.parts import Part, read_footer, scan, write_parquet
from irisassets.errors import InputError

if TYPE_CHECKING:
    from irisassets.catalog.table import Table

# A view over no files is an error, so every table has one file without rows. No data set can have this name.
DECLARATION = "dataset=_/columns.parquet"


class Store:
    def __init__(self, root: str | Path | None = None) -> None:
        self.root = Path(root or os.environ.get("IRISASSETS_CATALOG") or "catalog").expanduser().resolve()
        if "\\" in self.root.as_posix():
            raise InputError(
                f"DuckDB cannot read {self.root}, since its name has a backslash. Choose another."
            )
        self.settings_file = self.root / "irisassets.toml"
        self.tables = self.root / "tables"
        self.cache = self.root / "cache"
        self.imports = self.root / "imports"
        self.reports = self.root / "reports"

    def require(self) -> None:
        if not self.settings_file.is_file():
            raise InputError(
                f"There is no catalog in {self.root} (no irisassets.toml). Start one with `irisassets add` or "
                "`irisassets demo`, or name another with --catalog."
            )

    def create(self) -> None:
        if self.settings_file.exists():
            return
        if self.root.exists() and (self.root.is_file() or any(self.root.glob("[!.]*"))):
            raise InputError(
                f"{self.root} holds other files and no irisassets.toml. Put that file back, or name a new or "
                "empty folder with --catalog."
            )
        self.root.mkdir(parents=True, exist_ok=True)
        self.root.chmod(0o700)  # it holds biometric data
        self.settings_file.touch()

    def lock(self, dataset: str) -> BaseFileLock:
        """Held by whatever changes a data set's files. The system frees it when its process dies."""
        return FileLock(self.root / "locks" / f"{dataset}.lock")

    def is_locked(self, dataset: str) -> bool:
        try:
            with self.lock(dataset).acquire(blocking=False):
                return False
        except Timeout:
            return True
        except OSError:  # a read-only catalog
            return False

    def declare(self, tables: Iterable[Table]) -> None:
        """Store each table's columns and comments, so that a reader needs nothing but the folder."""
        if not (stored := self.declarations()):
            self.root.chmod(0o700)  # also a folder that was made by hand
        for table in tables:
            footer = {
                "version": table.version,
                "description": table.description,
                "columns": {name: column.comment for name, column in table.columns.items()},
                "bulky": [name for name, column in table.columns.items() if column.bulky],
            }
            if footer.items() <= stored.get(table.name, {}).items():
                continue
            write_parquet(self.tables / table.name / DECLARATION, [table.schema.to_frame()], **footer)

    def declarations(self) -> dict[str, dict[str, Any]]:
        return {
            path.parent.parent.name: read_footer(path)
            for path in sorted(self.tables.glob(f"*/{DECLARATION}"))
        }

    def folder(self, table: str, dataset: str) -> Path:
        return self.tables / table / f"dataset={dataset}"

    def spare_folder(self, table: str, dataset: str) -> Path:
        return self.cache / dataset / table

    def report(self, dataset: str) -> Path:
        return self.reports / f"{dataset}.html"

    def datasets(self) -> set[str]:
        """Those that have published rows."""
        return {folder.name.removeprefix("dataset=") for folder in self.tables.glob("*/dataset=*")} - {"_"}

    def published(self, table: str, dataset: str) -> list[Part]:
        return [Part.open(path) for path in sorted(self.folder(table, dataset).glob("part-*.parquet"))]

    def spare(self, table: str, dataset: str) -> list[Part]:
        """Parts of unfinished runs, and retired ones."""
        return [Part.open(path) for path in sorted(self.spare_folder(table, dataset).rglob("part-*.parquet"))]

    def snapshot(self, table: str, dataset: str) -> str | None:
        """The state of the inputs when the table was published; none if it never was."""
        stamps = self.folder(table, dataset).glob("stamp-*.parquet")
        return next((stamp.name.split("-")[1] for stamp in stamps), None)

    def scan(self, table: str, dataset: str = "*") -> pl.LazyFrame:
        files = sorted((self.tables / table).glob(f"dataset={dataset}/*.parquet"))
        return scan(files or [self.tables / table / DECLARATION])

    def publish(self, table: Table, dataset: str, parts: Sequence[Part], snapshot: str) -> None:
        """Make exactly these parts the table's rows. The folder that they replace ends up in the cache."""
        spare = self.spare_folder(table.name, dataset)
        generation = uuid.uuid4().hex
        staged = spare / generation
        # The stamp has a new name each time and never leaves its folder. A reader who listed the old folder
        # therefore fails on the old stamp, and cannot take the parts that both folders share for the whole.
        write_parquet(staged / f"stamp-{snapshot}-{generation}.parquet", [table.schema.to_frame()])
        for part in parts:
            _link(part.path, staged / part.path.name)

        folder = self.folder(table.name, dataset)
        if not _exchange(staged, folder):
            self.retire(table.name, dataset)
            staged.rename(folder)

        names = {part.path.name for part in parts}
        for path in list(spare.rglob("*.*")):
            if path.name in names or path.suffix == ".draft":
                path.unlink(missing_ok=True)

    def retire(self, table: str, dataset: str) -> None:
        folder, spare = self.folder(table, dataset), self.spare_folder(table, dataset)
        if folder.exists():
            spare.mkdir(parents=True, exist_ok=True)
            folder.rename(spare / uuid.uuid4().hex)

    def leftovers(self) -> set[str]:
        """The data sets that have files outside `tables/`."""
        folders = (*self.cache.glob("*/"), *self.imports.glob("*/"))
        return {folder.name for folder in folders} | {report.stem for report in self.reports.glob("*.html")}

    def discard(self, dataset: str) -> None:
        """Delete those files."""
        self.report(dataset).unlink(missing_ok=True)
        for folder in (self.cache / dataset, self.imports / dataset):
            if folder.exists():
                shutil.rmtree(folder)


def _link(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except OSError:  # a file system without hard links
        shutil.copyfile(source, target.with_suffix(".draft"))
        target.with_suffix(".draft").rename(target)


def _exchange(first: Path, second: Path) -> bool:
    """Swap two folders in one step, where the system can. Python has no call for it."""
    if sys.platform not in ("linux", "darwin"):
        return False
    system = ctypes.CDLL(None)
    swap, here = 2, -100  # RENAME_EXCHANGE or RENAME_SWAP, and AT_FDCWD
    if hasattr(system, "renameat2"):
        return bool(system.renameat2(here, bytes(first), here, bytes(second), swap) == 0)
    return hasattr(system, "renamex_np") and system.renamex_np(bytes(first), bytes(second), swap) == 0
