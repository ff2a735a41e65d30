"""Checks of the published files, generated from the table definitions."""

from collections.abc import Iterator

import dagster as dg
import polars as pl

from irisassets.catalog import upgrade
from irisassets.catalog.coverage import overlapping
from irisassets.catalog.parts import scan
from irisassets.catalog.store import Store, readable
from irisassets.catalog.table import Table
from irisassets.defs.resources import PARTITION_TAG
from irisassets.tables import TABLES

Verdict = tuple[bool, str]


def schema(store: Store, table: Table, dataset: str) -> Verdict:
    """Every file has exactly the declared columns and types."""
    files = list(store.folder(table.name, dataset).glob("[!.]*.parquet"))
    wrong = [file.name for file in files if scan([file]).collect_schema() != table.schema]
    return (
        not wrong,
        f"{dataset}: other columns in {', '.join(wrong)}" if wrong else f"{dataset}: {len(files)} files",
    )


def unique_keys(store: Store, table: Table, dataset: str) -> Verdict:
    """No two files hold the same rows. Within a file, keys are checked before it is written."""
    found = store.published(table.name, dataset)
    twice = [part.path.name for part in overlapping(readable(found.parts if found else []))]
    return not twice, f"{dataset}: " + (
        f"repeated rows in {', '.join(twice)}" if twice else ", ".join(table.key)
    )


def never_compressed(store: Store, table: Table, dataset: str) -> Verdict:
    """The sources show no earlier JPEG compression, which would make single compression a recompression."""
    verdicts = upgrade.read(store, table, dataset).select(pl.col("verdict") == "jpeg").collect().to_series()
    return (
        not verdicts.any(),
        f"{dataset}: {verdicts.sum():,} of {len(verdicts):,} images were JPEG files before",
    )


CHECKS = {
    dg.AssetCheckKey(dg.AssetKey(table.name), check.__name__): (table, check)
    for table in TABLES
    for check in (schema, unique_keys, *[never_compressed] * (table.name == "compression_history"))
}


def table_checks(store: Store) -> dg.AssetChecksDefinition:
    """One step for all checks, since each step of a run has its price."""

    @dg.multi_asset_check(
        specs=[
            dg.AssetCheckSpec(key.name, asset=key.asset_key, description=check.__doc__)
            for key, (_, check) in CHECKS.items()
        ],
        can_subset=True,
    )
    def checks(context: dg.AssetCheckExecutionContext) -> Iterator[dg.AssetCheckResult]:
        chosen = context.run.tags.get(PARTITION_TAG)
        for key in context.selected_asset_check_keys:
            table, check = CHECKS[key]
            verdicts = [
                check(store, table, name) for name in ([chosen] if chosen else sorted(store.datasets()))
            ]
            yield dg.AssetCheckResult(
                asset_key=key.asset_key,
                check_name=key.name,
                passed=all(passed for passed, _ in verdicts),
                description="; ".join(text for _, text in verdicts),
                severity=dg.AssetCheckSeverity.WARN
                if check is never_compressed
                else dg.AssetCheckSeverity.ERROR,
            )

    return checks
