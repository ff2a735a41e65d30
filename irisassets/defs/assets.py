"""One asset for each table, and the SQL views downstream of them."""

import dagster as dg
import polars as pl

from irisassets.catalog import database
from irisassets.catalog.recipes import digest
from irisassets.catalog.store import Store
from irisassets.catalog.table import Table
from irisassets.catalog.views import views
from irisassets.defs.partitions import DATASETS
from irisassets.defs.resources import Session
from irisassets.formats import markdown
from irisassets.tables import TABLES

SUMMARY_ROWS = 40


def table_asset(table: Table) -> dg.AssetsDefinition:
    columns = [
        dg.TableColumn(name, str(column.dtype), column.comment) for name, column in table.columns.items()
    ]
    schema = {"dagster/column_schema": dg.TableSchema(columns)}

    @dg.asset(
        name=table.name,
        description=table.description,
        group_name=table.stage,
        code_version=str(table.version),
        deps=[upstream.name for upstream in table.reads],
        partitions_def=DATASETS,
        kinds={"polars", "parquet"},
        metadata=schema,
    )
    def materialise(
        context: dg.AssetExecutionContext, engine: dg.ResourceParam[Session]
    ) -> dg.MaterializeResult[None]:
        run = engine.run
        for note in table.notes(run.study):
            engine.reporter.say(note)
        with engine.reporter.table(table.name) as progress:
            outcome = run.materialise(table, engine.workers, progress)
        engine.reporter.finished(table.name, outcome.rows, outcome.computed)
        engine.finished.add(table.name)
        if engine.finished >= _selected(context):
            run.publish()
        summary = table.summary(run.scan(table)).sort(pl.all()).head(SUMMARY_ROWS).collect()
        return dg.MaterializeResult(
            metadata={
                **schema,
                "dagster/row_count": outcome.rows,
                "rows_computed": outcome.computed,
                "summary": dg.MetadataValue.md(markdown(summary)),
                "folder": dg.MetadataValue.path(run.store.folder(table.name, run.study.name)),
            }
        )

    return materialise


def _selected(context: dg.AssetExecutionContext) -> set[str]:
    """The tables that this Dagster run materialises."""
    steps = context.run.step_keys_to_execute or context.job_def.graph.node_names()
    return {table.name for table in TABLES}.intersection(steps)


def view_specs(store: Store) -> list[dg.AssetSpec]:
    """Views are computed when they are queried, so Dagster shows them but cannot run them."""
    with database.connect(store) as connection:
        columns = database.columns(connection)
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
                "dagster/column_schema": dg.TableSchema([dg.TableColumn(*c) for c in columns[view.name]])
            },
        )
        for view in views()
    ]
