"""Checks of the published files, generated from the table definitions."""

import warnings
from collections.abc import Iterator
from itertools import product
from typing import Any

import dagster as dg

from irisassets.defs.failures import impersonal
from irisassets.defs.location import PARTITION_TAG, Location
from irisassets.engine.coverage import overlapping
from irisassets.engine.parts import Damaged, scan
from irisassets.engine.store import Store, readable
from irisassets.engine.table import Table
from irisassets.tables import TABLES, stored
from irisassets.tables.sources.compression_history import COMPRESSION_HISTORY

Verdict = tuple[bool, str]
SEVERITY = dg.AssetCheckSeverity


def schema(store: Store, table: Table, dataset: str) -> Verdict:
    """The folder holds exactly the parts that its commit marker lists, with the declared columns and no row twice."""
    if (found := store.published(table.name, dataset)) is None:
        return False, "not computed yet"
    if found.damage or found.strays:
        return False, found.damage or f"{len(found.strays)} files do not belong to the table"
    parts = readable(found.parts)
    fitting = [part.path for part in parts if scan([part.path]).collect_schema() == table.schema]
    if wrong := [path.name for path in found.parts if path not in fitting]:
        return False, f"unexpected columns in {', '.join(wrong)}"
    # Within a part, keys are checked before it is written.
    if twice := [part.path.name for part in overlapping(parts)]:
        return False, f"repeated rows in {', '.join(twice)}"
    return True, f"{len(parts)} parts"


def never_compressed(store: Store, table: Table, dataset: str) -> Verdict:
    """The sources show no earlier lossy compression, which would make single compression a recompression."""
    try:
        rows = stored.read(store, table, dataset)
    except Damaged as error:
        return False, str(error)
    lossy = rows.select("lossy").collect().to_series()
    return not lossy.any(), f"{lossy.sum():,} of {len(lossy):,} images had been compressed before"


# One for each table, since Dagster takes longer to record a check than to make it.
CHECKS = [*((table, schema) for table in TABLES), (COMPRESSION_HISTORY, never_compressed)]


def table_checks(location: Location) -> dg.AssetChecksDefinition:
    """One step for all checks, since each step of a run has its price."""
    checks = {
        dg.AssetCheckKey(location.key(table.name), check.__name__): (table, check) for table, check in CHECKS
    }
    # With partitions, each data set keeps its own verdicts. Dagster still calls that a preview.
    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        specs = [
            dg.AssetCheckSpec(
                key.name, asset=key.asset_key, description=check.__doc__, partitions_def=location.partitions
            )
            for key, (_, check) in checks.items()
        ]

    @dg.multi_asset_check(name="checks", specs=specs, can_subset=True)
    def verdicts(context: dg.AssetCheckExecutionContext) -> Iterator[Any]:
        chosen = context.run.tags.get(PARTITION_TAG)
        names = [chosen] if chosen else sorted(location.store.datasets())
        for key, name in product(context.selected_asset_check_keys, names):
            table, check = checks[key]
            with impersonal():
                passed, text = check(location.store, table, name)
            verdict: dict[str, Any] = {
                "asset_key": key.asset_key,
                "check_name": key.name,
                "passed": passed,
                "description": f"{name}: {text}",
                "severity": SEVERITY.WARN if check is never_compressed else SEVERITY.ERROR,
            }
            # "Execute all" in the UI starts a run without a partition, so each verdict has to name its own.
            yield (
                dg.AssetCheckResult(**verdict)
                if chosen
                else dg.AssetCheckEvaluation(**verdict, partition=name)
            )

    return verdicts
