"""One asset for each table."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import Any

import dagster as dg
import polars as pl

from irisassets.defs.location import Location
from irisassets.defs.resources import Session
from irisassets.engine.fingerprints import Fingerprint
from irisassets.engine.hashing import digest
from irisassets.engine.run import Outcome, Run
from irisassets.engine.table import Table
from irisassets.errors import InputError
from irisassets.operations import running
from irisassets.render.formats import markdown
from irisassets.study import settings
from irisassets.study.algorithms import REGISTRIES
from irisassets.study.grids import Grid
from irisassets.study.snapshot import Snapshot
from irisassets.tables import TABLES

SUMMARY_ROWS = 40


def _schema(table: Table) -> dg.TableSchema:
    return dg.TableSchema(
        [dg.TableColumn(name, str(column.dtype), column.comment) for name, column in table.columns.items()]
    )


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
            algorithms.append(Fingerprint.of(REGISTRIES[kind], name))
    return digest(table.version, table.schema, algorithms)


def table_assets(location: Location, grids: Collection[Grid]) -> dg.AssetsDefinition:
    """All in one step, since changed tables are published together and none may be reported before that."""
    specs = [
        dg.AssetSpec(
            location.key(table.name),
            description=f"{table.does}\n\n{table.description}".strip(),
            group_name=table.stage,
            code_version=_code_version(table, grids),
            deps=[location.key(upstream.name) for upstream in table.reads],
            partitions_def=location.partitions,
            kinds={"polars", "parquet"},
            metadata={"dagster/column_schema": _schema(table)},
            skippable=True,
        )
        for table in TABLES
    ]

    @dg.multi_asset(specs=specs, can_subset=True)
    def tables(
        context: dg.AssetExecutionContext, session: dg.ResourceParam[Session]
    ) -> Iterator[dg.MaterializeResult[None]]:
        chosen = [table for table in TABLES if location.key(table.name) in context.selected_asset_keys]
        with session.step(context) as (run, reporter):
            compute = session.caller.compute if session.caller else settings.load(run.store).run
            with running.workers_for(run, chosen, compute, reporter) as pool:
                for table, outcome in running.update(run, chosen, pool, reporter):
                    if session.caller:
                        session.caller.outcomes[table.name] = outcome
                    yield dg.MaterializeResult(
                        asset_key=location.key(table.name), metadata=_metadata(run, table, outcome)
                    )

    return tables


def _metadata(run: Run[Snapshot], table: Table, outcome: Outcome) -> dict[str, Any]:
    summary = table.summary(run.scan(table)).sort(pl.all()).head(SUMMARY_ROWS).collect()
    return {
        "dagster/row_count": outcome.rows,
        "rows_computed": outcome.computed,
        "summary": dg.MetadataValue.md(markdown(summary)),
        "folder": dg.MetadataValue.path(run.store.folder(table.name, run.name)),
    }
