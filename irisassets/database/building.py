"""`catalog.duckdb`: views over the Parquet tables, for any DuckDB client from 1.4 on."""

import glob
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import duckdb

from irisassets.catalog.parts import FORMAT_VERSION
from irisassets.catalog.store import Store
from irisassets.catalog.table import Table
from irisassets.database.views import View, columns, views
from irisassets.tables import TABLES

DATASET = {"dataset": "Name of the data set."}


def build(store: Store, path: Path, edition: str) -> None:
    with duckdb.connect() as connection:
        # The oldest storage version, or older clients could not open the file.
        connection.execute(
            f"ATTACH {_literal(str(path))} AS catalog (STORAGE_VERSION 'v1.0.0'); USE catalog; BEGIN"
        )
        declared = [table.name for table in TABLES if store.declaration(table.name).exists()]
        for name in declared:  # so that checking each view's query reads no more than this one file
            connection.execute(
                f"SET VARIABLE files_of_{name} = ?", [[glob.escape(str(store.declaration(name)))]]
            )
        stored = [
            view for table in TABLES for view in _of_table(connection, store, table, table.name in declared)
        ]
        # A table that was added later may derive its earlier rows from any of the others.
        later = {table.name for table in TABLES if table.formerly}
        stored.sort(key=lambda view: view.name in later)
        definitions = [
            *_about(store, edition),
            *stored,
            *map(_in_step, sorted(views(), key=lambda view: view.name != "out_of_step")),
        ]

        comments: dict[str, dict[str, str]] = {}
        for view in definitions:
            if "." in view.name:
                connection.execute(f"CREATE SCHEMA IF NOT EXISTS {view.name.split('.')[0]}")
            connection.execute(f"CREATE VIEW {view.name} AS {view.query}")
            inherited = [comments.get(name, {}) for name in sorted(view.mentions)]
            comments[view.name] = {
                name: text for known in (*inherited, view.comments) for name, text in known.items()
            }
        for name, listed in columns(connection).items():
            for column, *_ in listed:
                if text := comments[name].get(column):
                    connection.execute(f'COMMENT ON COLUMN {name}."{column}" IS {_literal(text)}')
        for view in definitions:
            connection.execute(f"COMMENT ON VIEW {view.name} IS {_literal(view.description)}")
        connection.execute("COMMIT")


def _of_table(
    connection: duckdb.DuckDBPyConnection, store: Store, table: Table, declared: bool
) -> Iterator[View]:
    """The view has today's columns whatever the files have, so a catalog of any earlier release opens as it is."""
    types = dict(
        zip(table.columns, connection.from_arrow(table.schema.to_frame().to_arrow()).types, strict=True)
    )
    rows = "SELECT NULL::VARCHAR AS filename, " + ", ".join(
        f'NULL::{types[name]} AS "{name}"' for name in types
    )
    rows += " WHERE false"
    if declared:
        files = _files(
            f"files_of_{table.name}",
            f"{glob.escape(store.tables.as_posix())}/{table.name}/dataset=*/[!.]*.parquet",
        )
        # No hive partitioning: it would also take a column from any folder above the catalog with = in its name.
        rows += f" UNION ALL BY NAME FROM read_parquet({files}, union_by_name = true, filename = true, hive_partitioning = false)"

    def view(name: str, description: str, chosen: list[str]) -> View:
        values = {column: f'"{column}"' for column in chosen}
        values |= {
            column: f'coalesce("{column}", {former})'
            for column in chosen
            if (former := table.columns[column].formerly)
        }
        listed = ", ".join(f'{value}::{types[column]} AS "{column}"' for column, value in values.items())
        query = rf"""SELECT regexp_extract(filename, 'dataset=([^/\\]+)[/\\][^/\\]+$', 1) AS dataset, {listed}
                     FROM ({rows}) WHERE (SELECT in_place FROM about)"""
        if table.formerly:
            query += f""" UNION ALL FROM ({table.formerly})
                WHERE dataset NOT IN (SELECT dataset FROM published WHERE table_name = '{table.name}')"""
        return View(
            name, description, DATASET | {column: table.columns[column].comment for column in chosen}, query
        )

    light = [name for name, column in table.columns.items() if not column.blob]
    yield view(table.name, table.description, light)
    if len(light) < len(table.columns):
        yield view(
            f"stored.{table.name}", f"The table {table.name} with its bulky columns too.", [*table.columns]
        )


def _files(variable: str, pattern: str) -> str:
    """irisassets names the files in a variable, or else says what is wrong with them. Other clients take all."""
    return f"""CASE WHEN getvariable('damaged_{variable}') IS NULL
        THEN coalesce(getvariable('{variable}')::VARCHAR[], [{_literal(pattern)}])
        ELSE error(getvariable('damaged_{variable}')::VARCHAR) END"""


def _about(store: Store, edition: str) -> Iterator[View]:
    original = store.database.as_posix()
    complaint = (
        f"This file was made as {original}, and would answer from the tables there. If its catalog was moved or "
        "copied, run `irisassets status` on it. If not, open it by that full path."
    )
    # Before 2.0, DuckDB tells the path as it was typed.
    resolved = r"""list_reduce(
        string_split(replace(path, '\', '/'), '/'),
        lambda done, step: CASE step
            WHEN '..' THEN regexp_replace(done, '/[^/]*$', '') WHEN '.' THEN done ELSE done || '/' || step END)"""
    yield View(
        "about",
        "The versions of this catalog.",
        {
            "format_version": "Version of the stored tables.",
            "edition": "A hash of the code and the place that the views were made for.",
            "in_place": "True. Every view fails where this file has been moved or copied, since its paths are absolute.",
        },
        f"""SELECT {FORMAT_VERSION} AS format_version, '{edition}' AS edition,
                CASE WHEN getvariable('markers') IS NOT NULL OR bool_or({resolved} = {_literal(original)})
                    THEN true ELSE error({_literal(complaint)}) END AS in_place
            FROM duckdb_databases()""",
    )
    markers = _files("markers", f"{glob.escape(store.tables.as_posix())}/*/dataset=*/stamp-*.parquet")
    yield View(
        "published",
        "Which tables are published for each data set, and from which state of its inputs.",
        {
            "table_name": "Name of the table.",
            **DATASET,
            "snapshot": "A hash of the source files and algorithms.",
        },
        rf"""SELECT unnest(regexp_extract(
                 replace(file, '\', '/'), '(\w+)/dataset=([^/]+)/stamp-(\w+)-\w+\.parquet$',
                 ['table_name', 'dataset', 'snapshot']))
             FROM glob({markers}) WHERE (SELECT in_place FROM about)""",
    )


def _in_step(view: View) -> View:
    """The view sees no rows of a data set whose tables come from different states of its inputs."""
    steps = [
        f"{name} AS NOT MATERIALIZED (FROM main.{name} WHERE dataset NOT IN (FROM out_of_step))"
        for name in sorted(view.mentions & {table.name for table in TABLES})
    ]
    return replace(view, query=f"WITH {', '.join(steps)} FROM (\n{view.query}\n)") if steps else view


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
