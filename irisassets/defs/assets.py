"""One asset for each table, and the SQL views downstream of them."""

from collections.abc import Iterator

import dagster as dg
import polars as pl

from irisassets.catalog.hashing import digest
from irisassets.catalog.run import Outcome, Run
from irisassets.catalog.store import Store
from irisassets.catalog.table import Table
from irisassets.database import connection as database
from irisassets.database.views import columns, views
from irisassets.defs.partitions import DATASETS
from irisassets.defs.resources import Session
from irisassets.formats import markdown
from irisassets.tables import TABLES, notes

SUMMARY_ROWS = 40


def _schema(table: Table) -> dict[str, dg.TableSchema]:
    listed = [
        dg.TableColumn(name, str(column.dtype), column.comment) for name, column in table.columns.items()
    ]
    return {"dagster/column_schema": dg.TableSchema(listed)}


def _spec(table: Table) -> dg.AssetSpec:
    return dg.AssetSpec(
        table.name,
        description=table.description,
        group_name=table.stage,
        code_version=str(table.version),
        deps=[upstream.name for upstream in table.reads],
        partitions_def=DATASETS,
        kinds={"polars", "parquet"},
        metadata=_schema(table),
        skippable=True,
    )


def table_assets() -> dg.AssetsDefinition:
    """All in one step, since changed tables are published together and none may be reported before that."""

    @dg.multi_asset(specs=[_spec(table) for table in TABLES], can_subset=True)
    def tables(
        context: dg.AssetExecutionContext, engine: dg.ResourceParam[Session]
    ) -> Iterator[dg.MaterializeResult[None]]:
        run, reporter = engine.run, engine.reporter
        for note in notes.on_design(run.snapshot):
            reporter.say(note)
        waiting: dict[Table, Outcome] = {}
        for table in TABLES:
            if dg.AssetKey(table.name) in context.selected_asset_keys:
                with reporter.table(table.name) as progress:
                    outcome = waiting[table] = run.materialise(table, engine.workers, progress)
                reporter.finished(table.name, outcome.rows, outcome.computed)
            if table is TABLES[-1]:
                run.publish()
            if not run.unpublished:
                yield from (_result(run, *each) for each in waiting.items())
                waiting.clear()
        for note in notes.on_imports(run):
            reporter.say(note)

    return tables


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


def view_specs(store: Store) -> list[dg.AssetSpec]:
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
            partitions_def=DATASETS,
            kinds={"duckdb", "view"},
            metadata={
                "dagster/column_schema": dg.TableSchema([dg.TableColumn(*c) for c in listed[view.name]])
            },
        )
        for view in views()
    ]
