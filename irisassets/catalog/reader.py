"""Reading a catalog from Python."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import duckdb
import polars as pl

from irisassets.catalog import database
from irisassets.catalog.store import Store
from irisassets.errors import InputError


class Catalog:
    """The tables and views of a catalog folder: `$IRISASSETS_CATALOG` or `./catalog` unless one is given."""

    def __init__(self, folder: str | Path | None = None) -> None:
        self.store = Store(folder)
        self.store.require()

    def sql(
        self, query: str, parameters: Sequence[object] | Mapping[str, object] | None = None
    ) -> pl.DataFrame:
        """Run a DuckDB query. Pass values as `parameters`, for `?` or `$name` in it."""
        with database.connect(self.store) as connection:
            for (name,) in connection.execute("SELECT dataset FROM out_of_step").fetchall():
                warnings.warn(
                    f"Only some tables of {name} were updated, so they do not fit together. Finish with "
                    f"`irisassets run {name}`.",
                    stacklevel=2,
                )
            try:
                return database.rows(connection, query, parameters)
            except duckdb.IOException:  # a run has just swapped a table's files
                return database.rows(connection, query, parameters)

    def scan(self, table: str) -> pl.LazyFrame:
        """A stored table with all its columns, the bulky ones too."""
        if table not in (stored := self.store.declarations()):
            raise InputError(
                f"There is no table {table!r}. Choose from: {', '.join(stored)}. Views need `sql`."
            )
        return self.store.scan(table)
