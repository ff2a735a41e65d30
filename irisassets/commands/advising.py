"""The command `advise`."""

import textwrap

import polars as pl

from irisassets.catalog import settings
from irisassets.catalog.snapshot import Snapshot
from irisassets.catalog.store import Store
from irisassets.errors import InputError
from irisassets.formats import table


def advise(name: str, far: float, tolerance: float, segmenter: str | None, extractor: str | None) -> None:
    from irisassets.catalog.run import Run
    from irisassets.report import advice
    from irisassets.tables import TABLES

    if not 0 < far < 1:
        raise InputError(f"--far is a fraction between 0 and 1, such as 0.001 for 0.1 %, not {far:g}.")
    if not 0 < tolerance < 100:
        raise InputError(
            f"--tolerance is in percentage points between 0 and 100, such as 1.0, not {tolerance:g}."
        )
    store = Store()
    Run(Snapshot(store, settings.load(store), name), TABLES).require(*TABLES)
    found = advice.advise(store, name, far, tolerance / 100, segmenter, extractor)

    _say(found.setting)
    for scenario in advice.SCENARIOS:
        if len(rows := found.budgets.filter(scenario=scenario)):
            print(f"{scenario}: changes in percentage points\n{table(_for_reading(rows))}")
    _say(
        "rise: more false rejections. upper_bound: its 95 % limit. kept_boundaries: the rise if the iris is located "
        "before compression. Where that is much lower, the segmenter is at fault and not the lost texture."
    )
    for scenario in advice.SCENARIOS:
        if scenario in found.sizes["scenario"]:
            _say(" ".join(found.verdict(scenario)))
    if found.caveat:
        _say(found.caveat)


def _for_reading(budgets: pl.DataFrame) -> pl.DataFrame:
    points = {
        "rise": "rise",
        "upper_bound": "upper_bound",
        "kept_boundaries": "rise_with_kept_boundaries",
        "false_accepts": "far_change",
    }
    return budgets.select(
        "codec",
        bytes=pl.col("mean_bytes").round().cast(pl.Int64),
        reached_pct=(100 * pl.col("share_reached")).floor().cast(pl.Int64),
        **{name: (100 * pl.col(column)).cast(pl.Decimal(scale=2)) for name, column in points.items()},
        subjects_changed="subjects_changed",
    )


def _say(paragraph: str) -> None:
    print(textwrap.fill(paragraph, 100), end="\n\n")
