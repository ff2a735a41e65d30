"""A DuckDB connection that reads exactly the files which the commit markers list."""

import glob
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import polars as pl

from irisassets.engine.hashing import code_digest, digest
from irisassets.engine.parts import write_whole
from irisassets.engine.store import Store, is_name

Connection = duckdb.DuckDBPyConnection


@contextmanager
def connect(store: Store, dataset: str | None = None, read_only: bool = False) -> Iterator[Connection]:
    """Open a private copy of `catalog.duckdb`, so that no client blocks another. Name a data set to see only that.

    The file is rebuilt if it is out of date: after an upgrade, and after the folder has moved.
    """
    store.require()
    tables = sorted(folder.name for folder in store.tables.glob("*/") if folder.name.isidentifier())
    declared = [name for name in tables if store.declaration(name).exists()]
    fingerprint = digest(code_digest(), store.root, declared)
    with (
        TemporaryDirectory(prefix="irisassets-") as folder,
        _open_copy(store, Path(folder, "catalog.duckdb"), fingerprint, read_only) as connection,
    ):
        connection.execute("SET parquet_metadata_cache = true")
        # In a notebook without widgets the bar is off already, and DuckDB refuses to set it at all.
        if connection.execute("SELECT current_setting('enable_progress_bar')").fetchall() == [(True,)]:
            connection.execute("SET enable_progress_bar = false")
        names = [dataset] if dataset else sorted(store.datasets())
        for variable, value in _variables(store, tables, names).items():
            connection.execute(f"SET VARIABLE {variable} = ?", [value])
        connection.execute("SET VARIABLE in_step = (SELECT count(*) = 0 FROM out_of_step)")
        yield connection


def refresh(store: Store) -> None:
    with connect(store):
        pass


def rows(connection: Connection, query: str, parameters: object = None) -> pl.DataFrame:
    """The result's rows. A statement such as COPY or SET has none."""
    result = connection.sql(query, params=parameters)
    return pl.DataFrame() if result is None else pl.DataFrame(result.pl())


def out_of_step(connection: Connection) -> list[str]:
    """A sentence for each data set that the views leave out."""
    return [
        f"Only some tables of {name} were updated, so they do not fit together and the views leave it out. "
        f"Finish with `irisassets run {name}`."
        for (name,) in connection.execute("FROM out_of_step ORDER BY dataset").fetchall()
    ]


def _variables(store: Store, tables: list[str], datasets: list[str]) -> dict[str, object]:
    """Which files the views read, and which checks they can spare."""
    paths: dict[str, list[Path]] = {"markers": [store.root / "no marker"]}  # DuckDB refuses an empty list
    complete: list[str] = []  # the tables that every data set has
    facts: dict[str, object] = {"in_place": True, "complete": complete}
    for table in tables:
        files = paths[f"files_of_{table}"] = [store.declaration(table)]
        published = {name: store.published(table, name) for name in filter(is_name, datasets)}
        if all(published.values()):
            complete.append(table)
        for dataset, found in published.items():
            if found is None:
                continue
            if found.marker:
                files += [found.marker, *found.parts]
                paths["markers"].append(found.marker)
            if found.damage:
                facts[f"damaged_files_of_{table}"] = (
                    f"{found.damage}. Mend it with `irisassets run {dataset}`."
                )
    return {name: [glob.escape(path.as_posix()) for path in files] for name, files in paths.items()} | facts


def _open_copy(store: Store, copy: Path, fingerprint: str, read_only: bool) -> Connection:
    opened = partial(duckdb.connect, copy, read_only, {"autoinstall_known_extensions": False})
    with suppress(OSError, duckdb.Error), ExitStack() as unless_current:
        shutil.copyfile(store.database, copy)
        connection = unless_current.enter_context(opened())
        connection.execute("SET VARIABLE in_place = true")
        if connection.execute("SELECT edition FROM about").fetchall() == [(fingerprint,)]:
            unless_current.pop_all()
            return connection
    # Imported late, since it loads every algorithm, and most queries need none.
    from irisassets.results import building

    copy.unlink(missing_ok=True)
    building.build(store, copy, fingerprint)
    with suppress(OSError):  # a read-only catalog can still be queried
        write_whole(store.database, copy.read_bytes())
    return opened()
