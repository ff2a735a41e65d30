"""One asset for each table, and the SQL views downstream of them."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

import dagster as dg
import polars as pl

from irisassets.catalog.fingerprints import Fingerprint
from irisassets.catalog.grids import Grid
from irisassets.catalog.hashing import digest
from irisassets.catalog.run import Outcome, Run
from irisassets.catalog.store import Store
from irisassets.catalog.table import Table
from irisassets.database import connection as database
from irisassets.database.views import columns, views
from irisassets.defs.resources import Session
from irisassets.errors import InputError
from irisassets.formats import markdown
from irisassets.tables import TABLES, notes

SUMMARY_ROWS = 40


def _schema(table: Table) -> dict[str, dg.TableSchema]:
    listed = [
        dg.TableColumn(name, str(column.dtype), column.comment) for name, column in table.columns.items()
    ]
    return {"dagster/column_schema": dg.TableSchema(listed)}


def _code_version(table: Table, grids: Iterable[Grid]) -> str:
    """Covers the built-in algorithms that the table can use, and the plug-ins that a grid names."""
    names = {(registry.kind, name) for registry in table.algorithms.values() for name in registry.built_in}
    for grid in grids:
        for registry, used in grid.algorithms:
            if any(registry is own for own in table.algorithms.values()):
                names |= {(registry.kind, name) for name in used}
    algorithms = []
    for kind, name in sorted(names):
        with suppress(InputError):  # a missing or broken plug-in stops only the runs that need it
            algorithms.append(Fingerprint.of(kind, name))
    return digest(table.version, table.schema, algorithms)


def table_assets(partitions: dg.PartitionsDefinition, grids: Collection[Grid]) -> dg.AssetsDefinition:
    """All in one step, since changed tables are published together and none may be reported before that."""
    specs = [
        dg.AssetSpec(
            table.name,
            description=table.description,
            group_name=table.stage,
            code_version=_code_version(table, grids),
            deps=[upstream.name for upstream in table.reads],
            partitions_def=partitions,
            kinds={"polars", "parquet"},
            metadata=_schema(table),
            skippable=True,
        )
        for table in TABLES
    ]

    @dg.multi_asset(specs=specs, can_subset=True)
    def tables(
        context: dg.AssetExecutionContext, engine: dg.ResourceParam[Session]
    ) -> Iterator[dg.MaterializeResult[None]]:
        chosen = [table for table in TABLES if dg.AssetKey(table.name) in context.selected_asset_keys]
        with engine.judging():
            for note in notes.on_design(engine.run.snapshot):
                engine.reporter.say(note)
            for table, outcome in _published(engine, chosen):
                yield _result(engine.run, table, outcome)
            for note in notes.on_imports(engine.run):
                engine.reporter.say(note)

    return tables


def _published(engine: Session, tables: list[Table]) -> Iterator[tuple[Table, Outcome]]:
    """Bring the tables up to date, and give each as soon as its rows can be queried."""
    waiting = {}
    for table in tables:
        with engine.reporter.table(table.name) as progress:
            outcome = waiting[table] = engine.run.materialise(table, engine.workers, progress)
        engine.reporter.finished(table.name, outcome.rows, outcome.computed)
        if table is tables[-1]:
            engine.run.publish()
        if not engine.run.unpublished:
            yield from waiting.items()
            waiting.clear()


def _result(run: Run, table: Table, outcome: Outcome) -> dg.MaterializeResult[None]:
    summary = table.summary(run.scan(table)).sort(pl.all()).head(SUMMARY_ROWS).collect()
    return dg.MaterializeResult(
        asset_key=table.name,
        metadata={
            **_schema(table),
            "dagster/row_count": outcome.rows,
            "rows_computed": outcome.computed,
            "summary": dg.MetadataValue.md(markdown(summary)),
            "folder": dg.MetadataValue.path(run.store.folder(table.name, run.name)),
        },
    )


def view_specs(store: Store, partitions: dg.PartitionsDefinition) -> list[dg.AssetSpec]:
    """Views are computed when they are queried, so Dagster shows them but cannot run them."""
    with database.connect(store) as connection:
        listed = columns(connection)
    known = {table.name for table in TABLES} | {view.name for view in views()}
    return [
        dg.AssetSpec(
            view.name.split("."),
            description=f"{view.description}\n\n```sql\n{view.query}\n```",
            group_name="views",
            code_version=digest(view.query),
            deps=[dg.AssetKey(name.split(".")) for name in sorted(view.mentions & known)],
            partitions_def=partitions,
            kinds={"duckdb", "view"},
            metadata={
                "dagster/column_schema": dg.TableSchema([dg.TableColumn(*c) for c in listed[view.name]])
            },
        )
        for view in views()
    ]
