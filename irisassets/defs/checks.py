"""Checks of the published files, generated from the table definitions."""

from collections.abc import Iterator

import dagster as dg
import polars as pl

from irisassets.catalog import upgrade
from irisassets.catalog.coverage import overlapping
from irisassets.catalog.parts import Damaged, scan
from irisassets.catalog.store import Store, readable
from irisassets.catalog.table import Table
from irisassets.defs import runs
from irisassets.defs.home import Home
from irisassets.tables import TABLES

Verdict = tuple[bool, str]


def schema(store: Store, table: Table, dataset: str) -> Verdict:
    """The folder holds exactly the parts that its commit marker lists, with the declared columns and types."""
    if (found := store.published(table.name, dataset)) is None:
        return False, "not computed yet"
    if found.damage or found.strays:
        return False, found.damage or f"{', '.join(found.strays)} does not belong to the table"
    fitting = [
        part.path for part in readable(found.parts) if scan([part.path]).collect_schema() == table.schema
    ]
    wrong = [path.name for path in found.parts if path not in fitting]
    return not wrong, f"other columns in {', '.join(wrong)}" if wrong else f"{len(fitting)} parts"


def unique_keys(store: Store, table: Table, dataset: str) -> Verdict:
    """No two parts hold the same rows. Within a part, keys are checked before it is written."""
    found = store.published(table.name, dataset)
    twice = [part.path.name for part in overlapping(readable(found.parts if found else []))]
    return not twice, f"repeated rows in {', '.join(twice)}" if twice else ", ".join(table.key)


def never_compressed(store: Store, table: Table, dataset: str) -> Verdict:
    """The sources show no earlier JPEG compression, which would make single compression a recompression."""
    try:
        rows = upgrade.read(store, table, dataset)
    except Damaged as error:
        return False, str(error)
    jpeg = rows.select(pl.col("verdict") == "jpeg").collect().to_series()
    return not jpeg.any(), f"{jpeg.sum():,} of {len(jpeg):,} images were JPEG files before"


CHECKS = {
    dg.AssetCheckKey(dg.AssetKey(table.name), check.__name__): (table, check)
    for table in TABLES
    for check in (schema, unique_keys, *[never_compressed] * (table.name == "compression_history"))
}


def table_checks(home: Home) -> dg.AssetChecksDefinition:
    """One step for all checks, since each step of a run has its price."""

    @dg.multi_asset_check(
        specs=[
            dg.AssetCheckSpec(key.name, asset=key.asset_key, description=check.__doc__)
            for key, (_, check) in CHECKS.items()
        ],
        can_subset=True,
    )
    def checks(context: dg.AssetCheckExecutionContext) -> Iterator[dg.AssetCheckResult]:
        with runs.judging(context.instance, context.run.run_id, terminal=False):
            runs.claim(context.instance, home, context.run)  # checks may run alone, without the engine
        chosen = context.run.tags.get(runs.PARTITION_TAG)
        names = [chosen] if chosen else sorted(home.store.datasets())
        for key in context.selected_asset_check_keys:
            table, check = CHECKS[key]
            verdicts = {name: check(home.store, table, name) for name in names}
            yield dg.AssetCheckResult(
                asset_key=key.asset_key,
                check_name=key.name,
                passed=all(passed for passed, _ in verdicts.values()),
                description="; ".join(f"{name}: {text}" for name, (_, text) in verdicts.items()),
                severity=dg.AssetCheckSeverity.WARN
                if check is never_compressed
                else dg.AssetCheckSeverity.ERROR,
            )

    return checks
