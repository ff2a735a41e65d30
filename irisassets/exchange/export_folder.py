"""Where an export goes. It appears when it is complete, and never in the place of a user's file."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from irisassets.catalog.study import Study
from irisassets.errors import InputError


def choose(study: Study, output: Path | None) -> Path:
    if output is None:
        return study.store.root / "exports" / study.name
    folder = output.expanduser().resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            f"{folder} exists and is not an empty folder. Name a new or empty one with --output."
        )
    dataset, store = study.dataset, study.store
    for used in (
        dataset.images,
        dataset.ground_truth,
        *dataset.mask_folders.values(),
        store.tables,
        store.cache,
    ):
        if used and folder.is_relative_to(used.resolve()):
            raise InputError(
                f"{folder} lies in {used}, where an export would be taken for data. Name another with --output."
            )
    return folder


@contextmanager
def filling(folder: Path, entries: Sequence[str]) -> Iterator[Path]:
    """Gives a folder to write these entries in. They then replace those of an earlier export; others stay."""
    if "pairs.csv" in entries and _has_scores(folder / "pairs.csv"):
        raise InputError(
            f"{folder / 'pairs.csv'} has scores filled in. Move it away, or name a folder with --output."
        )
    usual = os.umask(0o077)  # it is biometric data
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".draft-", dir=folder) as draft:
            yield Path(draft)
            for entry in entries:
                if (folder / entry).is_dir():
                    shutil.rmtree(folder / entry)
                if Path(draft, entry).exists():
                    Path(draft, entry).replace(folder / entry)
    finally:
        os.umask(usual)


def _has_scores(pairs: Path) -> bool:
    if not pairs.is_file():
        return False
    with pairs.open("rb") as file:
        next(file, None)
        return any(not line.rstrip().endswith(b",") for line in file)
