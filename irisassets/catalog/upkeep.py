"""What is current, what a run would compute, and emptying the cache."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import polars as pl

from irisassets.catalog import settings
from irisassets.catalog.datasets import hold
from irisassets.catalog.parts import scan
from irisassets.catalog.run import Run
from irisassets.catalog.store import Store
from irisassets.catalog.study import Study
from irisassets.catalog.table import Table
from irisassets.errors import InputError


def status(study: Study, tables: Sequence[Table]) -> pl.DataFrame:
    run = Run(study)
    return pl.DataFrame(
        {
            "table": table.name,
            "state": run.state(table),
            "rows": sum(part.rows for part in run.parts(table)),
            "megabytes": round(disk_use(study.store.folder(table.name, study.name)) / 1e6, 1),
        }
        for table in tables
    )


def stale(study: Study, tables: Sequence[Table]) -> list[str]:
    """The tables that a run would change."""
    run = Run(study)
    return [table.name for table in tables if run.state(table) != "current"]


def dry_run(study: Study, tables: Sequence[Table]) -> pl.DataFrame:
    run = Run(study)
    return pl.DataFrame(
        {
            "table": table.name,
            "state": run.state(table),
            "rows_to_compute": run.coverage(table).rows_to_compute,
        }
        for table in tables
    )


def disk_use(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*.parquet"))


def prune(store: Store, tables: Sequence[Table], say: Callable[[str], None]) -> int:
    """Destroy all rows that are not in the tables, and those of removed images. Gives the bytes freed."""
    known = settings.load(store).datasets
    for name in known:
        try:
            with hold(store, name, say) as study:
                _forget_removed_images(study, tables, say)
        except InputError as error:
            say(f"{name}: its tables are left as they are. {error}")
    freed = 0
    for name in store.leftovers():
        with store.lock(name):
            freed += disk_use(store.cache / name)
            if name not in known:
                store.discard(name)
            elif (store.cache / name).exists():
                shutil.rmtree(store.cache / name)
    return freed


def _forget_removed_images(study: Study, tables: Sequence[Table], say: Callable[[str], None]) -> None:
    run = Run(study)
    stored = {
        name
        for table in tables
        if table.item == "image_id"
        for part in run.parts(table)
        for name in part.items
    }
    for file in (study.store.imports / study.name).rglob("*.parquet"):
        pairs = scan([file]).select(
            pl.all_horizontal(pl.col("enrolled", "probe").is_in(list(study.images))).all()
        )
        if not pairs.collect().item():
            file.unlink()
    if removed := stored - study.images.keys():
        study.store.report(study.name).unlink(missing_ok=True)
        for table in tables:
            run.withdraw(table)
        run.publish()
        say(
            f"{study.name}: dropped {len(removed):,} removed images. `irisassets run` renews its set-wide results."
        )
