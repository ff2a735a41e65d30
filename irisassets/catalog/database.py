"""`catalog.duckdb`: views over the Parquet tables, for any DuckDB client."""

import glob
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import polars as pl

from irisassets.catalog.parts import FORMAT_VERSION, write_whole
from irisassets.catalog.recipes import digest
from irisassets.catalog.store import Store
from irisassets.catalog.views import View, views
from irisassets.errors import InputError

Connection = duckdb.DuckDBPyConnection


@contextmanager
def connect(store: Store) -> Iterator[Connection]:
    """Open a private copy, so that no client blocks another. The file is rebuilt if it is out of date.

    That happens after an upgrade, and after the folder has moved, since the views hold absolute paths.
    """
    store.require()
    if not store.tables.exists():
        raise InputError(
            f"The catalog in {store.root} has no tables yet. Compute them with `irisassets run`."
        )
    definitions = [*_tables(store), *views()]
    edition = digest(definitions)
    with TemporaryDirectory(prefix="irisassets-") as folder:
        shared, copy = store.root / "catalog.duckdb", Path(folder, "catalog.duckdb")
        if _copied_edition(shared, copy) != edition:
            copy.unlink(missing_ok=True)
            _build(copy, definitions, edition)
            with suppress(OSError):  # a read-only catalog can still be queried
                write_whole(shared, copy.read_bytes())
        with duckdb.connect(copy, config={"autoinstall_known_extensions": False}) as connection:
            connection.execute("SET enable_progress_bar = false")
            yield connection


def refresh(store: Store) -> None:
    with connect(store):
        pass


def rows(connection: Connection, query: str, parameters: object = None) -> pl.DataFrame:
    """A statement such as COPY or SET has none."""
    result = connection.sql(query, params=parameters)
    return pl.DataFrame() if result is None else pl.DataFrame(result.pl())


def columns(connection: Connection) -> dict[str, list[tuple[str, str, str | None]]]:
    """For each view, the name, type and comment of its columns."""
    listed = connection.execute(
        """SELECT if(schema_name = 'main', '', schema_name || '.') || table_name,
                  list((column_name, data_type, comment) ORDER BY column_index)
           FROM duckdb_columns() WHERE NOT internal GROUP BY ALL"""
    )
    return dict(listed.fetchall())


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _tables(store: Store) -> Iterator[View]:
    root = glob.escape(store.tables.as_posix())
    for name, declared in store.declarations().items():
        files = literal(f"{root}/{name}/*/*.parquet")
        source = f"read_parquet({files}, hive_partitioning = false)"
        description, comments, bulky = declared["description"], declared["columns"], declared["bulky"]
        listed = ", ".join(f'"{column}"' for column in comments if column not in bulky)
        yield View(name, description, comments, f"SELECT {listed} FROM {source}")
        if bulky:
            yield View(
                f"stored.{name}", f"The table {name} with its bulky columns too.", comments, f"FROM {source}"
            )
    yield View(
        "published",
        "Which tables are published for each data set, and from which state of its inputs.",
        {
            "table_name": "Name of the table.",
            "dataset": "Name of the data set.",
            "snapshot": "A hash of the source files and algorithms.",
        },
        rf"""SELECT unnest(regexp_extract(
                 replace(file, '\', '/'), '(\w+)/dataset=([^/]+)/stamp-(\w+)-\w+\.parquet$',
                 ['table_name', 'dataset', 'snapshot']))
             FROM glob({literal(f"{root}/*/*/stamp-*.parquet")})""",
    )


def _copied_edition(shared: Path, copy: Path) -> str | None:
    with suppress(OSError, duckdb.Error):
        shutil.copyfile(shared, copy)
        with duckdb.connect(copy) as connection:
            return str(connection.execute("SELECT edition FROM about").fetchall()[0][0])
    return None


def _build(path: Path, definitions: list[View], edition: str) -> None:
    about = View(
        "about",
        "The versions of this catalog.",
        {"format_version": "Version of the stored tables.", "edition": "A hash of the views' definitions."},
        f"SELECT {FORMAT_VERSION} AS format_version, '{edition}' AS edition",
    )
    comments: dict[str, dict[str, str]] = {}
    with duckdb.connect() as connection:
        # The oldest storage version, or older clients could not open the file.
        connection.execute(
            f"ATTACH {literal(str(path))} AS catalog (STORAGE_VERSION 'v1.0.0'); USE catalog; BEGIN"
        )
        for view in [about, *definitions]:
            if "." in view.name:
                connection.execute(f"CREATE SCHEMA IF NOT EXISTS {view.name.split('.')[0]}")
            connection.execute(f"CREATE VIEW {view.name} AS {view.query}")
            inherited = [comments.get(name, {}) for name in sorted(view.mentions)]
            comments[view.name] = {
                k: text for known in (*inherited, view.comments) for k, text in known.items()
            }
        for name, listed in columns(connection).items():
            for column, *_ in listed:
                if text := comments[name].get(column):
                    connection.execute(f'COMMENT ON COLUMN {name}."{column}" IS {literal(text)}')
        for view in [about, *definitions]:
            connection.execute(f"COMMENT ON VIEW {view.name} IS {literal(view.description)}")
        connection.execute("COMMIT")
